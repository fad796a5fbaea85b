// The next page can arrive between the two halves of a double click, and the second
// would press whatever is there. So the spot that sent a form is covered on the page that
// follows, until a double click's time is up. This runs before that page is drawn.
// Without scripts, play.css holds back every button instead.
"use strict";

{
  const key = "pressed", milliseconds = 600;
  const spot = JSON.parse(sessionStorage.getItem(key));
  sessionStorage.removeItem(key);
  const left = spot ? spot.at + milliseconds - Date.now() : 0;
  if (left > 0) {
    const shield = document.createElement("div");
    shield.className = "shield";
    Object.assign(shield.style, { left: spot.x + "px", top: spot.y + "px" });
    document.documentElement.append(shield);
    setTimeout(() => shield.remove(), left);
  }
  addEventListener("click", ({ target, detail, clientX: x, clientY: y }) => {
    const byPointer = detail > 0;
    if (byPointer && target.closest("button")?.form?.method === "post") sessionStorage.setItem(key, JSON.stringify({ x, y, at: Date.now() }));
  });
}
