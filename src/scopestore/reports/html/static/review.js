// What only the served page needs: drafts of a decision, and controls that agree with the page.

// Paging and filtering load a new page, and a decision that is half made must outlast that.
const decision = document.querySelector("form.decision");
if (decision) {
  // It goes by the two sides, since a new waiver or profile gives their comparison another id.
  const keyFor = (oldSide) => `draft on ${oldSide} ${decision.dataset.new}`;
  const draftOf = (oldSide) => JSON.parse(sessionStorage.getItem(keyFor(oldSide)));
  const key = keyFor(decision.dataset.old);
  const controls = all("input:not([type=hidden]), select, textarea", decision);
  const isTicked = (control) => ["radio", "checkbox"].includes(control.type);
  const save = () => sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(
    controls.filter((one) => one.checked || !isTicked(one)).map((one) => [one.name, one.value]),
  )));
  const restore = (draft) => {
    for (const control of controls) {
      if (isTicked(control)) control.checked = draft[control.name] === control.value;
      else control.value = draft[control.name] ?? "";
    }
  };

  const address = new URL(location);
  const draft = draftOf(decision.dataset.old);
  const carried = draftOf(address.searchParams.get("notes"))?.notes;
  if (address.searchParams.has("decided")) {
    sessionStorage.removeItem(key);
    // Without this, a reload would take a later draft for the one that was just recorded.
    address.searchParams.delete("decided");
    history.replaceState(null, "", address);
  } else if (draft && !("refused" in decision.dataset)) {
    restore(draft);
  } else if (carried) {
    decision.notes.value = carried;
  }
  if (decision.notes.value || "refused" in decision.dataset) save();
  decision.addEventListener("input", save);
}

// A page that the browser brings back must show the decisions made since, under its own filters.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());

const picks = all("input[name=pick]");
const pickButton = document.getElementById("pick");
function notePicks() {
  const ticked = picks.filter((pick) => pick.checked).map((pick) => pick.value);
  const count = ticked.length;
  history.replaceState({ ticked }, "");
  pickButton.disabled = count < 2;
  pickButton.textContent = count > 2 ? `Rank ${count}` : "Compare";
}
if (pickButton) {
  for (const pick of picks) {
    pick.checked = history.state?.ticked.includes(pick.value) ?? pick.checked; // After Back.
    pick.addEventListener("input", notePicks);
  }
  notePicks();
}
