/** When the control with the focus goes away, the nearest part round it takes over, so the keyboard keeps its place. */
export function keepFocus(): void {
  let heirs: HTMLElement[] = [];
  addEventListener("pointerdown", () => heirs.splice(0));
  addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    const behindDialog = target.closest("dialog") ? heirs.filter((heir) => !heir.closest("dialog")) : [];
    heirs = [target];
    for (let part = target.parentElement; part; part = part.parentElement) {
      if (part.hasAttribute("tabindex")) heirs.push(part);
    }
    heirs.push(...behindDialog);
  });
  new MutationObserver(() => {
    if (document.activeElement !== document.body || heirs[0]?.checkVisibility() !== false) return;
    heirs.find((heir) => heir.checkVisibility())?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["hidden"] });
}
