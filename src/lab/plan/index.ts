// Plans: what to measure. Loads in Node and in pages.
export { BUILT_IN_PLANS, builtInPlan, ownPayloadPlan, PLAN_NAMES } from "./built-in.ts";
export { coreCount } from "./cores.ts";
export { defaultsOf, FIELDS, type Field, LIMITS, TEST_NAMES, usesField } from "./fields.ts";
export { keyOf, titleOf } from "./identity.ts";
export { matchName, nearestName } from "./names.ts";
export { parsePlan, readPlan } from "./parse.ts";
export { payloadInfo } from "./payload.ts";
export { METHOD_NAMES, METHODS, ROUND_TRIP, THESIS_TESTS, TRIP_TESTS } from "./tests.ts";
export { type Entry, type MethodName, type PayloadKind, PlanError } from "./types.ts";
