"use preempt";
import { useEffect, useState } from "react";
import { check } from "./lib/check.ts";

export function Found() {
  const [found, setFound] = useState<string>();
  useEffect(() => {
    check().then(setFound);
  }, []);
  return <output>{found}</output>;
}
