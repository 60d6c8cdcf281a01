// The arrow keys press Back and Next in the stepper under the pointer, or else the one in focus.
// Every other key, and every key typed into an editor, is left to the notebook.
if (!window.clusterlibKeys) {
  window.clusterlibKeys = true;
  const buttons = { ArrowLeft: ".cl-back", ArrowRight: ".cl-next" };
  let lastPress = 0;

  window.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    const typing = target.isContentEditable || target.matches("input:not(.cl-step), textarea, select");
    if (!buttons[key] || modified || typing) return;
    if (target.closest(".cl-parameter")) {
      // The slider takes this key. JupyterLab would use it to fold the section.
      target.setAttribute("data-lm-suppress-shortcuts", "true");
      setTimeout(() => target.removeAttribute("data-lm-suppress-shortcuts"));
      return;
    }
    const stepper = document.querySelector(".cl-stepper:hover") ?? target.closest(".cl-stepper");
    const button = stepper?.querySelector(buttons[key]);
    if (!button) return;
    event.preventDefault();
    event.stopPropagation();
    // A held key must not queue frames faster than a distant kernel can draw them.
    if (event.repeat && event.timeStamp - lastPress < 100) return;
    lastPress = event.timeStamp;
    button.click();
  }, true);

  // A click on the picture takes the keys away from whichever cell was being edited.
  window.addEventListener("mousedown", ({ target }) => {
    if (target.matches(".cl-picture")) target.tabIndex = -1;
  }, true);

  // ipywidgets gives a slider's handle no name for screen readers.
  window.addEventListener("focusin", ({ target }) => {
    const label = target.closest?.(".cl-stepper .widget-slider")?.querySelector("label");
    if (label) target.setAttribute("aria-label", label.textContent);
  });
}
