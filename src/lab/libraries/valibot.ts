export {
  array,
  finite,
  getDotPath,
  nullable,
  number,
  object,
  optional,
  picklist,
  pipe,
  safeParse,
  string,
  union,
} from "valibot";
