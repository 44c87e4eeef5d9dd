// Indexes into a summary's tables.
export type SiteId = number;
export type PathId = number;
export type TermId = number;
export type RouteId = number;
export type AccessId = number;
