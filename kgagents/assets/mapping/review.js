// The review of a mapping run. The kernel draws it; this sends the changed choices back. Follows elements.js.
export default {
  render({ model, el }) {
    const changed = () => [...el.querySelectorAll("[data-place]")].filter(isChanged);
    const isChanged = (one) => one.value !== (one.tagName === "INPUT" ? "" : "keep");
    const search = (select) => {
      const input = Object.assign(document.createElement("input"), { placeholder: "Type a term or an IRI" });
      input.dataset.place = select.dataset.place;
      input.setAttribute("aria-label", select.getAttribute("aria-label"));
      input.setAttribute("list", el.querySelector("datalist").id);
      select.replaceWith(input);
      input.focus();
    };
    const settle = (text) => {
      el.querySelector("button").disabled = !changed().length;
      el.querySelector("[role=status]").textContent = text;
    };
    const draw = () => {
      el.innerHTML = model.get("html"); // escaped by the kernel's template
      replaceCopy(el, model);
      el.querySelector("datalist").id = `kga-terms-${Math.random()}`; // a notebook may show several runs
      el.querySelector("[data-undo]")?.addEventListener("click", () => model.send({}));
      el.querySelector("button").onclick = (event) => {
        settle("Running…");
        event.target.disabled = true;
        model.send(Object.fromEntries(changed().map((one) => [one.dataset.place, one.value])));
      };
    };
    el.addEventListener("input", ({ target }) => {
      if (target.tagName === "SELECT" && target.value === "search") search(target);
      target.dataset.changed = isChanged(target);
      settle("");
    });
    model.on("change:html", draw);
    model.on("msg:custom", settle);
    draw();
    return () => {
      model.off("change:html", draw);
      model.off("msg:custom", settle);
    };
  },
};
