"use preempt";
"use client";
import { useEffect, useState } from "react";
import { check } from "../lib/check.ts";
import { total } from "./actions.js";

export function Found() {
  const [found, setFound] = useState();
  const [action, setAction] = useState();
  useEffect(() => {
    total([1, 2, 3]).then(setAction).then(check).then(setFound);
  }, []);
  return (
    <>
      <p id="action">{action}</p>
      <output>{found}</output>
    </>
  );
}
