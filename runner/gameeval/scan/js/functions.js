// What a function's source says about it.

import { isNative, ownValue, sourceOf } from "./intrinsics.js";
import { boundTo, sturdyWeakMap } from "./recorder.js";

const NAME = /[A-Za-z_$][\w$]*/g;
const STRING_OR_COMMENT = /\/\/[^\n]*|\/\*[\s\S]*?\*\/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g;
const CHAIN = /(?<![\w$#])(?<![^.]\.)[A-Za-z_$][\w$]*(?:\s*\??\.[A-Za-z_$][\w$]*)*/g;
// Lists of variables, and of an inner function's parameters.
const DECLARATIONS =
  /\b(?:var|let|const)\s+[\w$]+(?:(?:\s*=[^,;(){}[\]]*)?\s*,\s*[\w$]+)*|function\s*\([\w$,\s]*\)|\([\w$,\s]*\)\s*(?==>)/g;
const MAX_SOURCE = 20_000;
const signatures = sturdyWeakMap();

/** The source of a function, or of the one that it was bound from. */
export const codeOf = (fn) => sourceOf(boundTo.get(fn)?.fn ?? fn);

/** Whether it has no source: a WebAssembly export, or one of the browser's. */
export const isOpaque = (fn) => codeOf(fn).endsWith("{ [native code] }");

export const isWebAssembly = (fn) => /^function \d+\(/.test(codeOf(fn));

export const isGenerator = (fn) => /^(async\s*)?(function\s*)?\*/.test(codeOf(fn));

export const isCallable = (fn) => typeof fn === "function" && !isNative(fn) && !/^class\b/.test(codeOf(fn));

export const mightReturn = (fn) => /\breturn\b\s*[^\s;}]|^[^{]*=>\s*[^\s{]|\[native code\]/.test(codeOf(fn));

/** The text between the parentheses of a function's parameters, or its one bare parameter. */
function parameterText(code) {
  const bare = /^(?:async\s+)?([\w$]+)\s*=>/.exec(code);
  if (bare) return bare[1];
  const start = code.indexOf("(") + 1;
  let end = start;
  for (let depth = 1; end < code.length && depth > 0; end++) {
    depth += (code[end] === "(") - (code[end] === ")");
  }
  return code.slice(start, end - 1);
}

function readSignature(fn) {
  const source = codeOf(fn).slice(0, MAX_SOURCE);
  const code = source.replace(STRING_OR_COMMENT, '""');
  const text = parameterText(code);
  const parameters = text.replace(/=[^,}]*/g, "").match(NAME) ?? [];
  const listed = text.replace(/\{[^}]*\}|\[[^\]]*\]/g, "_").split(",");
  const isVariadic = text.includes("...") || /\barguments\b/.test(code);
  const declared = (code.match(DECLARATIONS) ?? []).flatMap(
    (list) => list.replace(/=[^,]*/g, "").match(NAME) ?? [],
  );
  const local = new Set([...parameters, ...declared]);
  const chains = [...new Set(code.match(CHAIN))].map((chain) => chain.match(NAME));
  const parameter = `(?<![\\w$.])(?:${parameters.join("|").replaceAll("$", "\\$")})`;
  const handedOn = `(?:then|setTimeout|forEach|map|push|add)\\(\\s*${parameter}\\s*[,)]`;
  const named = boundTo.has(fn) ? 0 : listed.filter((part) => part.trim()).length;
  return {
    code,
    arity: Math.max(ownValue(fn, "length") | 0, named, isVariadic ? 2 : 0),
    returns:
      mightReturn(fn) ||
      isGenerator(fn) ||
      /=>\s*[^\s{]/.test(code.slice(code.indexOf(text) + text.length, text.length + 30)),
    callsBack:
      parameters.length > 0 &&
      new RegExp(`${parameter}(?:\\?\\.)?\\(|${parameter}\\.call|${handedOn}`).test(code),
    // The variables that it takes from outside, each with the members that follow it.
    outside: chains.filter(([name]) => !local.has(name)),
    // The members that it expects of its arguments.
    members: [
      ...(text.includes("{") ? parameters : []),
      ...chains.filter(([name, member]) => member && parameters.includes(name)).map(([, member]) => member),
    ],
    strings: [...source.matchAll(/(["'`])([^"'`\\\n]{1,40})\1/g)].map((found) => found[2]),
    numbers: (code.match(/(?<![\w$.])\d+(?:\.\d+)?/g) ?? []).map(Number),
  };
}

export function signatureOf(fn) {
  if (!signatures.has(fn)) signatures.set(fn, readSignature(fn));
  return signatures.get(fn);
}
