export { contentType } from "mime-types";
export { default as send } from "send";
