const answer = new EventSource("answer");
answer.addEventListener("markdown", (event) => document.getElementById("markdown").append(JSON.parse(event.data)));
answer.addEventListener("html", (event) => {
  document.getElementById("html").innerHTML = JSON.parse(event.data);
  answer.close();
});
answer.addEventListener("error", () => answer.close()); // or it would ask for the answer again
