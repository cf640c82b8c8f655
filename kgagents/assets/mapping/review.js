// The review of a mapping run. The kernel draws it; this sends the changed choices back.
export default {
  render({ model, el }) {
    const changed = () => [...el.querySelectorAll("select")].filter((one) => one.value !== "keep");
    const settle = (text) => {
      el.querySelector("button").disabled = !changed().length;
      el.querySelector("[role=status]").textContent = text;
    };
    const draw = () => {
      el.innerHTML = model.get("html"); // escaped by the kernel's template
      el.querySelector("button").onclick = (event) => {
        settle("Running…");
        event.target.disabled = true;
        model.send(Object.fromEntries(changed().map((one) => [one.dataset.place, one.value])));
      };
    };
    el.addEventListener("change", (event) => {
      event.target.dataset.changed = event.target.value !== "keep";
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
