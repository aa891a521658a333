// Runs in the browser. It draws each job as a chat client would, points at and clicks all that
// reacts, and reports what came of it.
const { jobs, securityLevel } = await (await fetch("/jobs")).json();
mermaid.initialize({ startOnLoad: false, securityLevel, imageLabels: true, suppressErrorRendering: true });

let result;
window.spied = () => result.calls++;
window.open = (url) => result.links.push(url);
document.addEventListener("click", (event) => event.preventDefault(), true);

let diagrams = 0;
async function draw(source, element) {
  try {
    const { svg, bindFunctions } = await mermaid.render(`diagram${diagrams++}`, source);
    element.innerHTML = svg;
    bindFunctions?.(element);
    result.drawn++;
  } catch (error) {
    result.errors.push(String(error.message));
  }
}

async function show(html, element) {
  element.innerHTML = html;
  for (const formula of element.querySelectorAll("span.math")) {
    const tex = formula.textContent.replace(/^\\[([]|\\[)\]]$/g, "");
    katex.render(tex, formula, { trust: true, throwOnError: false, strict: false, displayMode: formula.matches(".display") });
  }
  for (const code of element.querySelectorAll("code[class*=mermaid i], code[class*=mmd i], .mermaid")) {
    await draw(code.textContent, code.parentElement.appendChild(document.createElement("div")));
  }
}

const results = [];
for (const job of jobs) {
  result = { drawn: 0, formulas: 0, calls: 0, links: [], errors: [] };
  const element = document.body.appendChild(document.createElement("div"));
  await (job.html ? show(job.html, element) : draw(job.diagram, element));

  for (const node of element.querySelectorAll(".node, .clickable, [title]")) {
    node.dispatchEvent(new MouseEvent("mouseover"));
    node.dispatchEvent(new MouseEvent("click", { cancelable: true }));
  }
  for (const node of element.querySelectorAll("a, area, form, button")) {
    for (const name of ["href", "xlink:href", "action", "formaction"]) {
      if (node.hasAttribute(name)) result.links.push(node.getAttribute(name));
    }
  }
  result.formulas = element.querySelectorAll(".katex").length;
  results.push(result);

  // What a style names is loaded only once it is painted.
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  element.remove();
}
await new Promise((settled) => setTimeout(settled, 300));
await fetch("/results", { method: "POST", body: JSON.stringify(results) });
