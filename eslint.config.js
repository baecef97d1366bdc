import js from "@eslint/js";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  // tsc finds undefined names, and knows which ones a browser has.
  { rules: { "no-undef": "off", eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
];
