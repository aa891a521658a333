// Reads a JSON list of markdown texts, and writes for each the HTML from every
// renderer, with raw HTML and linkifying switched on.
import { readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";
import { marked } from "marked";

const markdownIt = new MarkdownIt({ html: true, linkify: true });
markdownIt.linkify.set({ fuzzyLink: true });

const texts = JSON.parse(readFileSync(0, "utf8"));
process.stdout.write(JSON.stringify(texts.map((text) => ({ "markdown-it": markdownIt.render(text), marked: marked.parse(text) }))));
