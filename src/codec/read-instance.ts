import { advice, StrettoError } from "../core/errors.ts";
import { define, type ErrorProperty, errorClasses, type Fields, makeView } from "./builtins.ts";
import type { ClassEntry } from "./classes.ts";
import { readRebuilt } from "./host.ts";
import * as Tag from "./tags.ts";
import type { Reader } from "./types.ts";

/** Reads what `writeInstance` wrote after a tag. */
export function readInstance(reader: Reader, tag: number): unknown {
  const { keep, keepResult, uint, value, attachment } = reader;
  switch (tag) {
    case Tag.ATTACHED:
      return keep(attachment());
    case Tag.MAP: {
      const map = keep(new Map());
      reader.pairs((key, item) => map.set(key, item));
      return map;
    }
    case Tag.SET: {
      const set = keep(new Set());
      reader.each(uint(), (item) => set.add(item));
      return set;
    }
    case Tag.DATE:
      return keep(new Date(value() as number));
    case Tag.REGEXP:
      return keep(new RegExp(value() as string, value() as string));
    case Tag.BOXED:
      return keep(Object(value()));
    case Tag.ERROR:
      return readError(reader);
    case Tag.BUFFER:
      return keep(readBuffer(reader));
    case Tag.VIEW:
      return keepResult(() => makeView(uint(), uint(), uint(), reader.items()[0] as ArrayBuffer));
    case Tag.REBUILT:
      return keepResult(() => readRebuilt(reader));
    case Tag.INSTANCE: {
      const entry = readClass(reader, false);
      const instance = value() as object;
      // The class comes last, so that its setters and methods have no say in how the instance is filled.
      reader.afterContents(() => {
        reader.fields(instance);
        if (entry) Object.setPrototypeOf(instance, entry[1]);
      });
      return instance;
    }
    default:
      return keepResult(() => readCustom(reader));
  }
}

function readBuffer({ uint, block }: Reader): ArrayBuffer {
  const maximum = uint();
  const bytes = block();
  const buffer = new ArrayBuffer(bytes.length, maximum ? { maxByteLength: maximum - 1 } : undefined);
  new Uint8Array(buffer).set(bytes);
  return buffer;
}

function readError({ uint, keep, items }: Reader): Error {
  const { prototype } = errorClasses[uint()];
  const args = items() as string[];
  const error = keep(args.length > 0 ? new DOMException(...args) : Object.setPrototypeOf(new Error(), prototype));
  return addProperties(error, items());
}

function addProperties(error: Error & Fields, properties: unknown[]): Error {
  for (const [key, value, enumerable] of properties as ErrorProperty[]) {
    // `enumerable` is undefined for a property that the original inherited, such as `name`. The copy needs that as its
    // own property only if it would inherit another value.
    if (enumerable !== undefined || error[key] !== value) define(error, key, value, enumerable === true);
  }
  return error;
}

function readClass(reader: Reader, isCustom: boolean): ClassEntry | undefined {
  const name = reader.value();
  const entry = reader.classes.get(name);
  if (entry && !entry[2] !== isCustom) return entry;
  reader.failure ??= [
    new StrettoError(
      "NOT_CLONEABLE",
      `Cannot receive a ${name}.${advice("List it in classes the same way at both ends.")}`,
    ),
  ];
  return undefined;
}

function readCustom(reader: Reader): unknown {
  const custom = readClass(reader, true)?.[2];
  const [data, ...properties] = reader.items();
  try {
    // After a failure the data may be incomplete, and the message is lost anyway.
    if (!reader.failure) return addProperties(custom?.decode(data) as Error & Fields, properties);
  } catch (error) {
    reader.failure = [error];
  }
  return undefined;
}
