"use preempt";
"use client";
import { useEffect, useState } from "react";
import { check } from "../lib/check.ts";
import { total } from "./actions.js";

export function Found({ scale }) {
  const [found, setFound] = useState();
  const [action, setAction] = useState();
  useEffect(() => {
    scale([1, 2, 3]).then(total).then(setAction).then(check).then(setFound);
  }, [scale]);
  return (
    <>
      <p id="action">{action}</p>
      <output>{found}</output>
    </>
  );
}
