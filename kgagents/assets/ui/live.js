// The anywidget module around `draw`, which is put in front of this file.
export default {
  render({ model, el }) {
    const viewer = el.appendChild(document.createElement("div"));
    viewer.className = "kga-live";
    const redraw = () => draw(viewer, model.get("steps"), model.get("writing"));
    model.on("change:steps", redraw);
    model.on("change:writing", redraw);
    redraw();
    return () => (model.off("change:steps", redraw), model.off("change:writing", redraw));
  },
};
