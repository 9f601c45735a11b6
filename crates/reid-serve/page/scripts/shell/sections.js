import { cameraScreen } from "../cameras/camera.js";
import { camerasScreen } from "../cameras/screen.js";
import { overviewScreen } from "../overview/screen.js";
import { personScreen } from "../people/person.js";
import { peopleScreen } from "../people/screen.js";
import { reviewScreen } from "../review/screen.js";
import { searchScreen } from "../search/screen.js";

/** @import { Screen } from "../shared/screen.js" */

/**
 * In the order of the menu. `openItem` is for an address such as `#/people/7`.
 * @type {{name: string, label: string, open(): Screen, openItem?(item: string): Screen}[]}
 */
export const SECTIONS = [
  { name: "overview", label: "Overview", open: overviewScreen },
  { name: "people", label: "People", open: peopleScreen, openItem: personScreen },
  { name: "review", label: "Review", open: reviewScreen },
  { name: "search", label: "Search", open: searchScreen },
  { name: "cameras", label: "Cameras", open: camerasScreen, openItem: cameraScreen },
];
