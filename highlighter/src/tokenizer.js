// Colours CFML one token at a time. Tags, script, strings and #...# nest in one another, so the state is a stack.

/**
 * @typedef {import("@codemirror/language").StringStream} Stream
 * @typedef {keyof typeof READERS} Mode
 * @typedef {object} Frame
 * @property {Mode} mode
 * @property {number} depth Brackets that are open in this frame.
 * @property {string} name A tag's name, or a string's quote.
 * @typedef {object} State
 * @property {Frame[]} stack
 * @property {string[]} outputTags The open tags in whose text #...# is an expression.
 * @typedef {(stream: Stream, state: State, frame: Frame) => string | null} Reader
 */

/** The first line of a cell whose body is CFML. The body of any other cell magic, such as a mock's reply, is not. */
export const CFML_MAGIC =
  /^\s*%%(?:cfml|cfstep|cfexplore|cfgiven|cfexercise|cfc|lucee|cffile[^\n]*\.cf\w+["']?)(?:\s|$)/;

/** @param {string} list */
const words = (list) => new Set(list.split(" "));

const KEYWORDS = words(
  "break case catch continue default do else finally for function if in new rethrow return switch throw try var while",
);
const SCOPES = words(
  "application arguments attributes cfcatch cfhttp cfthread form local request server session super this thread url " +
    "variables",
);
// Keywords only where they open a statement: `thread name="a" {}` but `thread.total = 1`.
const STATEMENTS = words(
  "abort abstract component dump final http httpparam include interface lock log loop package param private property " +
    "public remote required savecontent setting static thread",
);
const EXPRESSION_TAGS = words("cfelseif cfif cfreturn cfset");
const OUTPUT_TAGS = words("cfmail cfoutput cfquery");

// Not "meta", which is hard to read in Jupyter's dark theme.
const MAGIC_STYLE = "labelName";
const HASH_STYLE = "operator";

const NAME = /^[\p{L}_$][\p{L}\p{N}_$]*/u;
const NUMBER = /^(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?/i;
const OPERATOR_PHRASE = /^(?:does\s+not\s+contain|(?:greater|less)\s+than(?:\s+or\s+equal\s+to)?)(?![\p{L}\p{N}_$])/iu;
const OPERATOR_WORDS = words("and contains eq equal eqv ge gt gte imp is le lt lte mod neq not or xor");

/** @type {(state: State, mode: Mode, name?: string) => void} */
function enter(state, mode, name = "") {
  state.stack.push({ mode, depth: 0, name });
}

/**
 * Before the first code of a cell: as in the kernel, it is tags if it starts with a tag, and otherwise script.
 * @type {Reader}
 */
function readStart(stream, state, frame) {
  if (stream.match(/^%.*/)) {
    if (stream.current().startsWith("%%") && !CFML_MAGIC.test(stream.current())) frame.mode = "plain";
    return MAGIC_STYLE;
  }
  if (stream.eatSpace()) return null;
  if (readScriptComment(stream, state) || readTagComment(stream, state)) return "comment";
  frame.mode = stream.peek() === "<" ? "text" : "script";
  return readToken(stream, state);
}

/** @param {Stream} stream */
export function readPlain(stream) {
  stream.skipToEnd();
  return null;
}

/** @type {Reader} */
function readText(stream, state) {
  if (readTagComment(stream, state)) return "comment";
  if (stream.match(/^<\/?cf\w+/i)) {
    const tag = stream.current().toLowerCase();
    const closing = tag.startsWith("</");
    const name = tag.slice(closing ? 2 : 1);
    if (closing && state.outputTags.at(-1) === name) state.outputTags.pop();
    if (!closing && OUTPUT_TAGS.has(name)) state.outputTags.push(name);
    enter(state, EXPRESSION_TAGS.has(name) ? "tagExpression" : "attributes", closing ? "" : name);
    return "tagName";
  }
  if (state.outputTags.length > 0) {
    if (stream.match("##")) return null;
    if (stream.eat("#")) return openHash(state);
  }
  if (stream.match(/^<\/?[a-z][\w-]*(?:\s*\/?>)?/i)) return "bracket";
  stream.next();
  stream.eatWhile(/[^<#]/);
  return null;
}

/** @type {Reader} */
function readAttributes(stream, state, frame) {
  if (stream.match(/^\/?>/)) {
    state.stack.pop();
    if (stream.current() === ">" && frame.name === "cfscript") enter(state, "script");
    if (stream.current() === "/>" && state.outputTags.at(-1) === frame.name) state.outputTags.pop();
    return "tagName";
  }
  if (frame.name === "cffunction" && stream.match(/^output\s*=\s*["']?(?:true|yes)\b/i, false)) {
    state.outputTags.push(frame.name);
  }
  if (stream.eatSpace()) return null;
  if (readTagComment(stream, state)) return "comment";
  if (openString(stream, state)) return "string";
  if (stream.eat("#")) return openHash(state);
  if (stream.eat("=")) return "operator";
  const isValue = textBefore(stream).endsWith("=");
  stream.next();
  stream.match(/^(?:[^\s="'#<>/]|\/(?!>))+/);
  return isValue ? "string" : "attributeName";
}

/** @type {Reader} */
function readTagExpression(stream, state, frame) {
  if (frame.depth === 0 && stream.match(/^\/?>/)) {
    state.stack.pop();
    return "tagName";
  }
  return readCode(stream, state, frame);
}

/** @type {Reader} */
function readScript(stream, state, frame) {
  if (state.stack.length > 1 && stream.match(/^<\/cfscript\s*>/i)) {
    state.stack.pop();
    return "tagName";
  }
  return readCode(stream, state, frame);
}

/** @type {Reader} */
function readHash(stream, state, frame) {
  if (frame.depth === 0 && stream.eat("#")) {
    state.stack.pop();
    return HASH_STYLE;
  }
  return readCode(stream, state, frame);
}

/** @type {Reader} */
function readCode(stream, state, frame) {
  if (stream.eatSpace()) return null;
  if (readScriptComment(stream, state) || readTagComment(stream, state)) return "comment";
  if (openString(stream, state)) return "string";
  if (stream.match(NUMBER)) return "number";
  if (stream.match(OPERATOR_PHRASE)) return "operator";
  if (stream.match(NAME)) return styleOfName(stream);
  if (stream.eat("#")) return HASH_STYLE;
  if (stream.match("=>") || stream.eat(/[-+*/\\^%&|!?:=<>]/)) return "operator";
  if (stream.eat(/[([{]/)) frame.depth += 1;
  else if (stream.eat(/[)\]}]/)) frame.depth = Math.max(0, frame.depth - 1);
  else stream.next();
  return null;
}

/** @param {Stream} stream */
function styleOfName(stream) {
  const name = stream.current().toLowerCase();
  if (textBefore(stream).endsWith(".")) return "propertyName";
  if (stream.match(/^\s*=(?![=>])/, false)) return "variableName";
  if (KEYWORDS.has(name)) return "keyword";
  if (OPERATOR_WORDS.has(name)) return "operator";
  if (name === "true" || name === "false") return "bool";
  if (stream.match(/^\s*\(/, false)) return "variableName.standard";
  if (STATEMENTS.has(name) && stream.match(/^(?:\s+[\p{L}"']|\s*[{;]|\s*$)/u, false)) {
    if (/(?:^|[;{}(),>]|\belse)$/i.test(textBefore(stream))) return "keyword";
  }
  return SCOPES.has(name) ? "variableName.special" : "variableName";
}

/** @type {Reader} */
function readString(stream, state, frame) {
  const quote = frame.name;
  if (stream.match("##") || stream.match(quote + quote)) return "string";
  if (stream.eat("#")) return openHash(state);
  if (stream.eat(quote)) state.stack.pop();
  else stream.eatWhile((character) => character !== quote && character !== "#");
  return "string";
}

/** @type {Reader} */
function readTagCommentBody(stream, state) {
  if (stream.match("--->")) state.stack.pop();
  else if (!readTagComment(stream, state)) stream.match(/^.[^<-]*/s);
  return "comment";
}

/** @type {Reader} */
function readBlockCommentBody(stream, state) {
  if (stream.match(/^.*?\*\//)) state.stack.pop();
  else stream.skipToEnd();
  return "comment";
}

/** @type {(stream: Stream, state: State) => boolean} */
function readTagComment(stream, state) {
  if (!stream.match("<!---")) return false;
  enter(state, "tagComment");
  return true;
}

/** @type {(stream: Stream, state: State) => boolean} */
function readScriptComment(stream, state) {
  if (stream.match(/^\/\/.*/)) return true;
  if (!stream.match("/*")) return false;
  enter(state, "blockComment");
  return true;
}

/** @type {(stream: Stream, state: State) => boolean} */
function openString(stream, state) {
  const quote = stream.eat(/["']/);
  if (quote) enter(state, "string", quote);
  return Boolean(quote);
}

/** @param {State} state */
function openHash(state) {
  enter(state, "hash");
  return HASH_STYLE;
}

/** @param {Stream} stream */
function textBefore(stream) {
  return stream.string.slice(0, stream.start).trimEnd();
}

const READERS = {
  start: readStart,
  plain: readPlain,
  text: readText,
  attributes: readAttributes,
  tagExpression: readTagExpression,
  script: readScript,
  hash: readHash,
  string: readString,
  tagComment: readTagCommentBody,
  blockComment: readBlockCommentBody,
};

/** @type {(stream: Stream, state: State) => string | null} */
export function readToken(stream, state) {
  const frame = state.stack[state.stack.length - 1];
  return READERS[frame.mode](stream, state, frame);
}

/** @type {(mode: Mode) => State} */
export function startState(mode) {
  return { stack: [{ mode, depth: 0, name: "" }], outputTags: [] };
}
