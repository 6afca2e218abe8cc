/** The visitor's language and theme. */

import { store, stored } from "./storage.js";

export const LANGUAGES = { en: "English", ms: "Bahasa Melayu" };

/**
 * By the address, then an earlier choice, then the site's own if its builder chose one, and then the browser's.
 * @param {string} siteLanguage
 */
export function preferredLanguage(siteLanguage) {
  const asked = new URLSearchParams(location.search).get("language");
  const spoken = siteLanguage === "en" ? navigator.languages.map((tag) => tag.split("-")[0]) : [];
  return [asked, stored("language"), ...spoken].find((each) => each && Object.hasOwn(LANGUAGES, each)) ?? siteLanguage;
}

/** @param {string} language */
export function preferLanguage(language) {
  store("language", language);
  const address = new URL(location.href);
  address.searchParams.delete("language");
  history.replaceState(history.state, "", address);
}

export function isDark() {
  const light = document.documentElement.dataset.jpThemeLight;
  return light ? light === "false" : matchMedia("(prefers-color-scheme: dark)").matches;
}

/**
 * The player follows the attribute that JupyterLab sets. With none, both follow the system.
 * @param {string | null} theme
 */
export function useTheme(theme = stored("theme")) {
  if (!theme) return;
  document.documentElement.dataset.jpThemeLight = String(theme !== "dark");
  store("theme", theme);
}
