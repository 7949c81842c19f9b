// Making elements. Text from the dataset only ever reaches the page as text nodes and plain properties.
const byId = (id) => document.getElementById(id);

/** `make("span.faint", {title: "…"}, child, …)`. The properties may be left out, and so are children that are false. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    const { data, style, ...properties } = children.shift();
    Object.assign(element, properties);
    Object.assign(element.dataset, data);
    Object.assign(element.style, style);
  }
  fill(element, ...children);
  return element;
}

const fill = (element, ...children) => element.replaceChildren(...children.flat().filter(Boolean));

/** The parts that are there, with dots between. */
const dotted = (...parts) => parts.filter(Boolean).flatMap((part, at) => (at ? [" · ", part] : [part]));

/** Make the controls in `group` one stop for the Tab key, with the arrow keys moving between them. */
function withArrowKeys(group) {
  const controls = [...group.querySelectorAll("button:enabled, input")];
  const makeCurrent = (current) => controls.forEach((control) => (control.tabIndex = control === current ? 0 : -1));
  makeCurrent(controls[0]);
  group.addEventListener("focusin", (event) => makeCurrent(event.target));
  group.addEventListener("keydown", (event) => {
    const at = controls.indexOf(event.target);
    const moves = {
      ArrowUp: at - 1,
      ArrowLeft: at - 1,
      ArrowDown: at + 1,
      ArrowRight: at + 1,
      Home: 0,
      End: controls.length - 1,
    };
    if (!(event.key in moves) || event.altKey || event.metaKey) return;
    event.preventDefault();
    controls[moves[event.key]]?.focus();
  });
  return group;
}

/** By its button, or by a click outside that is not the end of a drag from inside. */
function makeClosable(dialog) {
  let pressed = null;
  dialog.addEventListener("pointerdown", ({ target }) => (pressed = target));
  dialog.addEventListener("click", ({ target }) => {
    if (target.matches(".close") || (target === dialog && pressed === dialog)) dialog.close();
  });
}

/** Redraw, and give the focus back to the control with the same `data-key`, or else to the results. */
function keepingFocus(redraw) {
  const focused = document.activeElement;
  redraw();
  if (focused.isConnected && focused.offsetParent !== null) return;
  if (focused === document.body || focused.closest("dialog[open]")) return;
  const same = focused.dataset.key && document.querySelector(`[data-key="${CSS.escape(focused.dataset.key)}"]`);
  (same?.offsetParent ? same : byId("results")).focus({ preventScroll: true });
}

/** The first `first` items, and a button that shows more. `arrange` makes one element of those that are shown. */
function withMore(items, first, arrange) {
  const holder = make("div");
  const show = (count) => {
    const showMore = () => {
      show(count + Math.max(first, 25));
      holder.querySelectorAll("[data-item]")[count]?.focus();
    };
    const more =
      items.length > count &&
      make("button.link.more", { onclick: showMore }, `Show more (${number(items.length - count)} left)`);
    fill(holder, arrange(items.slice(0, count)), more);
  };
  show(first);
  return holder;
}
