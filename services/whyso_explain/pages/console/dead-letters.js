import { h } from "../widget/dom.js";
export const deadLetters = () => ({ section: h("section"), refresh() {} });
