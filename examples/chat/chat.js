const answer = new EventSource("answer");
answer.addEventListener("markdown", (event) => document.getElementById("markdown").append(JSON.parse(event.data)));
answer.addEventListener("html", (event) => {
  answer.close();
  const rendered = document.getElementById("html");
  rendered.innerHTML = JSON.parse(event.data);
  if (window.katex && window.mermaid) {
    rendered.querySelectorAll("span.math").forEach(typeset);
    rendered.querySelectorAll("code.language-mermaid").forEach(draw);
  } else {
    document.getElementById("install").hidden = false;
  }
});
answer.addEventListener("error", () => answer.close()); // or it would ask for the answer again

function typeset(formula) {
  const tex = formula.textContent.slice(2, -2); // within \( \) or \[ \]
  katex.render(tex, formula, { displayMode: formula.classList.contains("display"), throwOnError: false });
}

// draw leaves the source in sight if Mermaid cannot read it.
async function draw(code, index) {
  const { svg } = await mermaid.render(`diagram-${index}`, code.textContent);

  // The page's policy forbids styles in markup, but lets a script set them.
  const figure = document.createElement("figure");
  figure.innerHTML = svg.replaceAll(' style="', ' data-style="');
  for (const element of figure.querySelectorAll("[data-style]")) {
    element.style.cssText = element.dataset.style;
  }
  code.parentElement.replaceWith(figure);
}
