// The JSON of the API, which docs/api.md explains. Times are seconds.

export type VisitId = string;
export type Point = [x: number, y: number];
export type Size = [width: number, height: number];
export type Bounds = [left: number, top: number, width: number, height: number];

export interface Span {
  start: number;
  end: number;
}

export interface Headcount {
  person_count: number;
  count_range: [number, number] | null;
}

export interface Summary extends Headcount {
  title: string;
  kind: "folder" | "gallery";
  version: string;
  time_zone: string;
  utc_offset: number;
  has_dates: boolean;
  span: Span | null;
  visit_count: number;
  cameras: string[];
  groups: string[];
  has_pictures: boolean;
  has_videos: boolean;
  has_boxes: boolean;
  can_search: boolean;
  undo: string | null;
  notices: string[];
}

export interface Occupancy extends Span {
  peak: number;
}

export interface Figures {
  visitors: number;
  median_dwell_seconds: number | null;
  peak_occupancy: number | null;
  occupancy: Occupancy[];
}

export interface Place extends Figures {
  kind: "camera" | "zone";
  name: string;
}

export interface Flow {
  kind: "camera" | "zone";
  from: string;
  to: string;
  walks: number;
  median_seconds: number;
}

export interface Counts extends Figures {
  new: number;
  returning: number;
  staff: number;
  start: number | null;
  end: number | null;
  places: Place[];
  flows: Flow[];
}

export interface Person {
  id: string;
  key: VisitId;
  name: string | null;
  group: string | null;
  span: Span | null;
  seconds_seen: number;
  visit_count: number;
  cameras: string[];
}

export interface Page {
  total: number;
  offset: number;
  people: Person[];
}

export interface Visit {
  id: VisitId;
  camera: string;
  track: string;
  span: Span | null;
}

export interface Journey {
  person: Person;
  visits: Visit[];
}

export interface TimedBox {
  time: number;
  bounds: Bounds;
}

export interface Segment extends Span {
  url: string;
}

export interface Playback {
  boxes: TimedBox[];
  segments: Segment[];
  size: Size | null;
  problem: string | null;
}

export type Change =
  | { kind: "name"; person: VisitId; name: string }
  | { kind: "group"; person: VisitId; group: string | null }
  | { kind: "merge"; person: VisitId; other: VisitId }
  | { kind: "not_a_person"; person: VisitId }
  | { kind: "detach" | "not_a_person_visit"; visit: VisitId }
  | { kind: "split"; visit: VisitId; time: number }
  | { kind: "same" | "different"; visits: [VisitId, VisitId] };

export interface Changed extends Headcount {
  id: string;
  description: string;
  person: string | null;
}

export interface Side {
  person: Person;
  visit: Visit;
  others: Visit[];
}

export interface Question {
  id: string;
  sides: [Side, Side];
  is_linked: boolean;
  probability: number | null;
  prior: number | null;
  shares: { cue: string; log_odds: number }[];
}

export interface Review extends Headcount {
  question: Question | null;
  remaining: number;
}

export type Mark = "like" | "unlike";

export interface Hit {
  visit: Visit;
  person: Person;
}

export interface Recording {
  id: string;
  camera: string;
  span: Span;
  is_available: boolean;
}

export interface Zone {
  name: string;
  corners: Point[];
  is_ignored: boolean;
}

export interface Camera {
  name: string;
  size: Size | null;
  has_frame: boolean;
  visit_count: number;
  person_count: number;
  recordings: Recording[];
  zones: Zone[];
}

export interface Cameras {
  cameras: Camera[];
  floors: { cameras: [string, string]; clock_offset: number }[];
  routes: { cameras: [string, string]; seconds: number }[];
}
