// The one script that a page loads. Its tag needs `async`, and works with or without type="module".
import(document.currentScript ? new URL("widget/elements.js", document.currentScript.src) : "./widget/elements.js")
  .catch((error) => console.warn("Whyso's widget did not load:", error));
