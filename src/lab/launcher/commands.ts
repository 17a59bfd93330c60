import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BrowserName } from "./find.ts";

/** How a browser is started. */
export interface LaunchOptions {
  /** False leaves WebKit as it ships: with no `SharedArrayBuffer`, even in an isolated page. True by default. */
  sharedMemory?: boolean;
  /** More command-line arguments for the browser. */
  args?: readonly string[];
  /** Holds the browser to these cores. See `pinnableCores`. */
  cores?: readonly number[];
}

/** A browser's arguments, before the URL, and what it needs in its environment. */
export interface Command {
  args: string[];
  env: NodeJS.ProcessEnv;
}

const CHROMIUM_FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-extensions",
  "--disable-dev-shm-usage",
  "--password-store=basic",
  "--use-mock-keychain",
  "--autoplay-policy=no-user-gesture-required",
  // From an administrator's terminal on Windows, Chrome would start a copy with fewer rights and exit. That would
  // look like a crash, and leave the copy running. The flag does nothing elsewhere.
  "--do-not-de-elevate",
];

const FIREFOX_PREFERENCES = {
  "app.normandy.enabled": false,
  "app.update.auto": false,
  "app.update.disabledForTesting": true,
  "browser.aboutwelcome.enabled": false,
  "browser.newtabpage.enabled": false,
  "browser.newtab.preload": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "browser.safebrowsing.blockedURIs.enabled": false,
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.search.update": false,
  "browser.shell.checkDefaultBrowser": false,
  "browser.startup.homepage_override.mstone": "ignore",
  "browser.topsites.contile.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.disable_open_during_load": false,
  "dom.max_script_run_time": 0,
  "dom.push.connection.enabled": false,
  "extensions.getAddons.cache.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.autoplay.default": 0,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disablePrefetch": true,
  "network.prefetch-next": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "termsofuse.bypassNotification": true,
  "toolkit.telemetry.enabled": false,
};

/** Sets up the empty directory `profile` for a browser, and gives the command that keeps the browser inside it. */
export function prepareCommand(name: BrowserName, profile: string, { sharedMemory = true }: LaunchOptions): Command {
  // A killed browser cannot tidy up, so its caches and temporary files go where they are removed with the profile.
  const env =
    process.platform === "linux"
      ? { TMPDIR: profile, XDG_CACHE_HOME: profile, XDG_CONFIG_HOME: profile, XDG_DATA_HOME: profile }
      : {};
  switch (name) {
    case "chromium": {
      // Chromium refuses to start its sandbox as root.
      const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
      // It makes a socket below TMPDIR, and aborts if the socket's path passes 107 bytes.
      const temporary = Buffer.byteLength(profile) > 60 ? { TMPDIR: "/tmp" } : {};
      return { args: [...CHROMIUM_FLAGS, ...sandbox, `--user-data-dir=${profile}`], env: { ...env, ...temporary } };
    }
    case "firefox": {
      const lines = Object.entries(FIREFOX_PREFERENCES).map(
        ([key, value]) => `user_pref("${key}", ${JSON.stringify(value)});\n`,
      );
      writeFileSync(join(profile, "user.js"), lines.join(""));
      return {
        args: ["--headless", "--no-remote", "--profile", profile],
        // Release builds ignore `services.settings.server` without the first of these.
        env: { ...env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1", MOZ_CRASHREPORTER_DISABLE: "1" },
      };
    }
    case "webkit":
      return {
        args: [],
        env: { ...env, JSC_useSharedArrayBuffer: sharedMemory ? "1" : undefined, NO_AT_BRIDGE: "1", GTK_A11Y: "none" },
      };
  }
}
