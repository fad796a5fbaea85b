// Riding needs none of this. It adds copy buttons, and serves the two pages
// whose links carry a token after the #, which a browser never sends by itself.
"use strict";

const byId = (id) => document.getElementById(id);
const token = location.hash.slice(1);
const unreachable = "The park could not be reached. Try again in a moment.";

function offerCopying() {
  for (const button of document.querySelectorAll("[data-copy]")) {
    const source = byId(button.dataset.copy);
    const caption = button.firstElementChild;
    const resting = caption.textContent;
    button.hidden = false;
    button.onclick = async () => {
      try {
        await navigator.clipboard.writeText(source.value ?? source.textContent);
        caption.textContent = "Copied";
      } catch {
        // A page served over plain HTTP has no clipboard.
        if (source.select) source.select();
        else getSelection().selectAllChildren(source);
        caption.textContent = "Selected";
      }
      setTimeout(() => (caption.textContent = resting), 2000);
    };
  }
}

// The server draws the scorecard, as it does for the form without a script.
async function showScorecard(form) {
  const waiting = byId("waiting");
  form.hidden = true;
  waiting.hidden = false;
  try {
    const reply = await fetch(form.action, { method: "POST", headers: { Accept: "text/html" }, body: new URLSearchParams({ token }) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    byId("main").replaceChildren(...page.getElementById("main").childNodes);
    offerCopying();
  } catch {
    waiting.textContent = unreachable;
    form.elements.token.value = token;
    form.hidden = false;
  }
}

async function publication(route, fields) {
  const trouble = byId("trouble");
  let status;
  try {
    const reply = await fetch("/api/publications/" + route, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ token, ...fields }),
    });
    status = await reply.json();
  } catch {
    status = { error: unreachable };
  }
  trouble.hidden = !status.error;
  if (status.error) {
    trouble.textContent = status.error;
    trouble.scrollIntoView({ block: "nearest" });
    return;
  }
  const { summary, published } = status;
  byId("summary").textContent = JSON.stringify(summary, null, 2);
  const { tour } = summary;
  byId("preview-verdict").textContent = tour ? "Tour" : summary.verdict;
  byId("preview-verdict").className = tour ? "tag" : "verdict " + summary.verdict;
  byId("preview-ride").textContent = tour ? `The ${tour.id} tour` : summary.ride.title;
  byId("preview-score").textContent = tour ? tour.clean : summary.score;
  byId("preview-of").textContent = tour ? `/${tour.rides.length} clean` : "/100";
  byId("listing").href = status.publicPath;
  byId("agree").checked = false;
  byId("consent").hidden = published;
  byId("withdraw").hidden = !published;
  byId("publication").hidden = false;
  const state = byId("state");
  state.classList.toggle("good", published);
  state.textContent = published ? "Published. Anyone can see this summary." : (fields ? "Withdrawn. " : "") + "This result is not public.";
  if (fields) state.focus();
}

offerCopying();
if (byId("check") && token) showScorecard(byId("check"));
if (byId("publication")) {
  for (const [id, publish] of [["consent", true], ["withdraw", false]]) {
    byId(id).onsubmit = (event) => {
      event.preventDefault();
      publication("consent", { publish });
    };
  }
  publication("status");
}
if (byId("check") || byId("publication")) {
  // The skip link must not replace the token, and a second link pasted over the first loads nothing by itself.
  document.querySelector(".skip").onclick = (event) => {
    event.preventDefault();
    byId("main").focus();
  };
  addEventListener("hashchange", () => location.reload());
}
