import { X509Certificate } from "node:crypto";
import { isIP, isIPv6 } from "node:net";
import { networkInterfaces } from "node:os";
import type { Network } from "./index.ts";

const DAY = 86_400_000;

/** The address that stands for every IPv4 interface. */
export const EVERY_ADDRESS = "0.0.0.0";

/** Home and office networks come first: the others are mostly those of containers and tunnels. */
function remoteness(address: string): number {
  if (address.startsWith("192.168.")) return 0;
  return address.startsWith("10.") ? 1 : 2;
}

/** The names by which a server that listens on `address` is reached, the likeliest for a phone first. */
export function namesOf(address: string, interfaces = networkInterfaces()): string[] {
  if (address !== EVERY_ADDRESS && address !== "::") return [address];
  const outward = Object.values(interfaces)
    .flatMap((list) => list ?? [])
    .filter(({ family, internal }) => family === "IPv4" && !internal)
    .map((found) => found.address)
    .sort((a, b) => remoteness(a) - remoteness(b));
  return [...outward, "127.0.0.1", "localhost"];
}

/** What `startServer` needs to serve HTTPS on `address`, with a new self-signed certificate that stays in memory. */
export async function secureNetwork(address: string): Promise<Network & { fingerprint: string }> {
  const { generate } = await import("../libraries/selfsigned.ts");
  const names = namesOf(address);
  const altNames = names.map((name) =>
    isIP(name) ? { type: 7 as const, ip: name } : { type: 2 as const, value: name },
  );
  const { private: key, cert } = await generate([{ name: "commonName", value: "Stretto lab" }], {
    keyType: "ec",
    algorithm: "sha256",
    // A phone's clock may be behind this one.
    notBeforeDate: new Date(Date.now() - DAY),
    notAfterDate: new Date(Date.now() + 30 * DAY),
    extensions: [
      { name: "basicConstraints", cA: false },
      { name: "keyUsage", digitalSignature: true, critical: true },
      { name: "extKeyUsage", serverAuth: true },
      { name: "subjectAltName", altNames },
    ],
  });
  const inUrls = names.map((name) => (isIPv6(name) ? `[${name}]` : name));
  return { address, names: inUrls, key, cert, fingerprint: new X509Certificate(cert).fingerprint256 };
}
