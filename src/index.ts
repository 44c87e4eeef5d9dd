// The library: the doctor's check and the gate's launch plan, for programs that embed pi.

export type { Launch, LaunchOptions, LaunchPlan, Refusal } from "./commands/gate/launch.ts";
export { planLaunch } from "./commands/gate/plan.ts";
export { check } from "./engine/check.ts";
export type { CheckOptions } from "./engine/options.ts";
export { CannotCheck } from "./model/errors.ts";
export type { Finding } from "./model/finding.ts";
export type { ExtensionReport, Report } from "./model/report.ts";
