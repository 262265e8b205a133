// The page's elements, with their types.

/** @template {HTMLElement} T @param {new () => T} type @returns {(id: string) => T} */
const finder = (type) => (id) => {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
};

export const element = finder(HTMLElement);
export const input = finder(HTMLInputElement);
export const select = finder(HTMLSelectElement);
export const dialog = finder(HTMLDialogElement);
