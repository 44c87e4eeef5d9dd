// The library: the doctor's check and the gate's launch plan, for programs that embed pi.
export { check } from "./engine/check.ts";
export { type Launch, type LaunchOptions, type LaunchPlan, planLaunch, type Refusal } from "./engine/gate/plan.ts";
export type { CheckOptions } from "./engine/options.ts";
export { CannotCheck } from "./model/errors.ts";
export type { Finding } from "./model/finding.ts";
export type { ExtensionReport, Report } from "./model/report.ts";
