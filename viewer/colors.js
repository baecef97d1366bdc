// The colours of data. They are Okabe and Ito's, which colour-blind people can tell apart.
import { state } from "viewer/state.js";

export const BLUE = "#0072b2";
export const SKY = "#56b4e9";
export const ORANGE = "#e69f00";
export const RED = "#d55e00";
export const GREEN = "#009e73";
export const PINK = "#cc79a7";
export const YELLOW = "#f0e442";
export const GREY = "#8c929c";
export const DISTINCT = [BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW];

export const darkScreen = matchMedia("(prefers-color-scheme: dark)");

export const isDark = () => state.theme === "dark" || (state.theme !== "light" && darkScreen.matches);

/** Hue, saturation, and lightness on light and on dark, by the kind of code. */
const CODE_COLORS = [
  [39, 96, 64, 54],
  [204, 86, 72, 66],
  [164, 40, 54, 47],
  [220, 10, 86, 76],
];

/**
 * Black text can be read on each of these.
 * @param {number} kind
 * @param {number} method Sets neighbours apart by a shade.
 */
export function codeColor(kind, method = 0) {
  const [hue, saturation, light, dark] = CODE_COLORS[kind];
  return `hsl(${hue} ${saturation}% ${(isDark() ? dark : light) + ((method * 3) % 5)}%)`;
}
