import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { createPool } from "stretto";
import { cpuQuota, usableCores } from "../../dist/pool/cores.js";
import { commandFor, missingRuntime } from "../harness/runtimes.js";

const V1 = "/sys/fs/cgroup/cpu/cpu.cfs_";
const NESTED = { "/proc/self/cgroup": "1:name=systemd:/other\n0::/pods/app\n" };
const NESTED_V1 = { "/proc/self/cgroup": "5:cpuset:/other\n4:cpu,cpuacct:/pods/app\n0::/\n" };

/** The files of a group of version 1 that allows so many cores. */
const limit = (folder, cores) => ({
  [`${folder}/cpu.cfs_quota_us`]: `${cores * 100_000}\n`,
  [`${folder}/cpu.cfs_period_us`]: "100000\n",
});
const mounted = (group, folder) => ({
  "/proc/self/mountinfo": `36 27 0:32 / /sys rw - sysfs sysfs rw\n37 36 0:33 ${group} ${folder} rw shared:9 - cgroup cgroup rw,cpu,cpuacct\n`,
});

const MACHINES = {
  "no control groups": [{}, Infinity],
  "version 1": [{ [`${V1}quota_us`]: "150000\n", [`${V1}period_us`]: "100000\n" }, 1.5],
  "version 1, unlimited": [{ [`${V1}quota_us`]: "-1\n", [`${V1}period_us`]: "100000\n" }, Infinity],
  "version 1, its own group": [{ ...NESTED_V1, ...limit("/sys/fs/cgroup/cpu/pods/app", 3) }, 3],
  "version 1, a stricter group above": [
    { ...NESTED_V1, ...limit("/sys/fs/cgroup/cpu/pods/app", 3), ...limit("/sys/fs/cgroup/cpu/pods", 2) },
    2,
  ],
  "version 1, not the group of another controller": [
    { ...NESTED_V1, ...limit("/sys/fs/cgroup/cpu/other", 1) },
    Infinity,
  ],
  "version 1, mounted elsewhere": [
    { ...NESTED_V1, ...mounted("/", "/cg/cpu,cpuacct"), ...limit("/cg/cpu,cpuacct/pods", 2) },
    2,
  ],
  "version 1, below a container's group": [
    { ...NESTED_V1, ...mounted("/pods", "/cg"), ...limit("/cg/app", 1), ...limit("/cg", 4) },
    1,
  ],
  "version 2, in a container": [{ "/proc/self/cgroup": "0::/\n", "/sys/fs/cgroup/cpu.max": "50000 100000\n" }, 0.5],
  "version 2, unlimited": [{ "/proc/self/cgroup": "0::/\n", "/sys/fs/cgroup/cpu.max": "max 100000\n" }, Infinity],
  "version 2, its own group": [{ ...NESTED, "/sys/fs/cgroup/pods/app/cpu.max": "300000 100000\n" }, 3],
  "version 2, a stricter group above": [
    { ...NESTED, "/sys/fs/cgroup/pods/app/cpu.max": "300000 100000\n", "/sys/fs/cgroup/pods/cpu.max": "20000 10000\n" },
    2,
  ],
  "nonsense in the files": [{ "/sys/fs/cgroup/cpu.max": "?", [`${V1}quota_us`]: "5" }, Infinity],
};

for (const [name, [files, cores]] of Object.entries(MACHINES)) {
  test(`the CPU quota: ${name}`, () => {
    assert.equal(
      cpuQuota((path) => files[path] ?? ""),
      cores,
    );
  });
}

test("the default size is the usable cores", async () => {
  let spawned = 0;
  const pool = createPool(() => void spawned++);
  await pool.close();
  assert.equal(spawned, usableCores());
  assert(spawned >= 1 && spawned <= availableParallelism());
});

const SCRIPT = fileURLToPath(new URL("./default-size.js", import.meta.url));
const ROOT = fileURLToPath(new URL("../../", import.meta.url));

function assertHasSize({ status, stdout, stderr }) {
  assert.equal(status, 0, stderr);
  assert(Number(stdout) >= 1 && Number(stdout) <= availableParallelism(), stdout);
}

test("Deno is asked for no permission", { skip: missingRuntime("deno") }, () => {
  // With no terminal, Deno refuses where it would prompt. Its audit lists each permission that was wanted.
  const folder = mkdtempSync(join(tmpdir(), "stretto-cores-"));
  const audit = join(folder, "audit");
  const [deno, args, options] = commandFor("deno", [SCRIPT], {
    encoding: "utf8",
    env: { DENO_AUDIT_PERMISSIONS: audit },
  });
  try {
    assertHasSize(
      spawnSync(
        deno,
        args.filter((arg) => arg !== "--allow-all"),
        options,
      ),
    );
    assert.equal(readFileSync(audit, "utf8"), "");
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test("a pool has a size under Node's permission model", () => {
  const flag = process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission";
  assertHasSize(spawnSync(process.execPath, [flag, `--allow-fs-read=${ROOT}*`, SCRIPT], { encoding: "utf8" }));
});
