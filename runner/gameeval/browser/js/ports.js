// Message ports on the clock, wherever their two ends are: in the page, a frame or a worker.
//
// The browser's own ports are only tokens. Each has an "end" here, which goes with it when it is transferred.
// A "parcel" is a cloned message with what it transfers. A "link" leads to another thread, and has `send`.

import { schedule } from "./clock.js";
import { afterConstructor, afterMethod, afterSetter, wrapMethod } from "./patch.js";
import { shared, siteOrigin } from "./realm.js";

export const post = shared("post", () => ({
  thread: "page",
  lastId: 0,
  // By port, its end.
  ends: new WeakMap(),
  // By any other object that can be transferred, plain data that goes with it.
  labels: new WeakMap(),
  onLabelled: () => {},
  // By the id of an end whose pair has been parted, that end, or the link by which it is reached.
  routes: new Map(),
  links: new Set(),
  channels: new Set(),
}));

/** A name that no other thread makes. */
export const uniqueId = () => `${post.thread}-${++post.lastId}`;

const transferList = (given) => [...((given?.[Symbol.iterator] ? given : given?.transfer) ?? [])];

/** `transfer` is as the second argument of `postMessage`. Throws what that would. */
export function pack(message, transfer) {
  const given = transferList(transfer);
  const [data, items] = structuredClone([message, given], { transfer: given });
  const marks = given.map((item) => {
    const end = post.ends.get(item);
    post.ends.delete(item);
    if (end) Object.assign(end, { port: null, isStarted: false });
    return { end, label: post.labels.get(item) };
  });
  return { data, items, marks, clonedBy: structuredClone };
}

/** Send `target` a message event with a parcel's content, made of this frame's own classes. */
export function deliverParcel(target, parcel, fields) {
  const content = [parcel.data, parcel.items];
  const isOwn = parcel.clonedBy === structuredClone;
  const [data, items] = isOwn ? content : structuredClone(content, { transfer: parcel.items });
  for (const [index, { end, label }] of parcel.marks.entries()) {
    if (end) attach(end, items[index]);
    if (label) post.onLabelled(items[index], label);
  }
  const ports = items.filter((item) => item instanceof MessagePort);
  dispatchEvent.call(target, new MessageEvent("message", { data, ports, ...fields }));
}

function attach(end, port) {
  const deliverNext = () => {
    if (end.port === port && !end.isClosed && end.backlog.length) deliverParcel(port, end.backlog.shift());
  };
  post.ends.set(port, Object.assign(end, { port, wake: () => schedule(deliverNext) }));
}

function receive(end, parcel) {
  if (end.isClosed) return;
  end.backlog.push(parcel);
  if (end.isStarted) end.wake();
}

function route(id, parcel) {
  const next = post.routes.get(id);
  if (next?.backlog) receive(next, parcel);
  else if (next) sendParcel(next, { kind: "port", id }, parcel);
}

function part(end) {
  if (end.id) return;
  const [id, peerId] = [uniqueId(), uniqueId()];
  post.routes.set(peerId, Object.assign(end.peer, { id: peerId, peerId: id }));
  Object.assign(end, { id, peerId });
}

function forWire({ data, items, marks }, link, transfer) {
  transfer.push(...items);
  const describe = (end) => {
    part(end);
    post.routes.set(end.id, link);
    const backlog = end.backlog.splice(0).map((parcel) => forWire(parcel, link, transfer));
    return { id: end.id, peerId: end.peerId, backlog };
  };
  return { data, items, marks: marks.map(({ end, label }) => ({ end: end && describe(end), label })) };
}

export function sendParcel(link, fields, parcel) {
  const transfer = [];
  link.send({ ...fields, parcel: forWire(parcel, link, transfer) }, transfer);
}

/** The parcel in a letter that has come by `link`. */
export function fromWire(parcel, link) {
  for (const { end } of parcel.marks.filter((mark) => mark.end)) {
    end.backlog = end.backlog.map((waiting) => fromWire(waiting, link));
    post.routes.set(end.id, end);
    if (!post.routes.has(end.peerId)) post.routes.set(end.peerId, link);
  }
  return { ...parcel, clonedBy: structuredClone };
}

function broadcast(name, parcel, from) {
  for (const listener of post.channels)
    if (listener.name === name && listener !== from) listener.hear(parcel);
  for (const link of post.links) if (link !== from) sendParcel(link, { kind: "broadcast", name }, parcel);
}

/** Pass on a letter for a port or a broadcast channel. */
export function forwardLetter({ kind, id, name, parcel }, link) {
  if (kind === "port") route(id, fromWire(parcel, link));
  else broadcast(name, fromWire(parcel, link), link);
}

/** Put the two ports of a new channel on the clock. */
export function pairPorts({ port1, port2 }) {
  const [first, second] = [{ backlog: [] }, { backlog: [] }];
  attach(Object.assign(first, { peer: second }), port1);
  attach(Object.assign(second, { peer: first }), port2);
}

function startPort(port) {
  const end = post.ends.get(port);
  if (!end || end.isStarted) return;
  end.isStarted = true;
  for (const _ of end.backlog) end.wake();
}

function installMessagePorts() {
  const owner = MessagePort.prototype;
  afterConstructor("MessageChannel", pairPorts);
  afterMethod(owner, "start", startPort);
  afterSetter(owner, "onmessage", startPort);
  afterMethod(owner, "close", (port) => Object.assign(post.ends.get(port) ?? {}, { isClosed: true }));
  wrapMethod(
    owner,
    "postMessage",
    (native) =>
      function (message, transfer) {
        const end = post.ends.get(this);
        if (!end) {
          // A port that goes to a worklet can only be reached for real.
          for (const item of transferList(transfer)) post.ends.delete(post.ends.get(item)?.peer?.port);
          return native.call(this, message, transfer);
        }
        const parcel = pack(message, transfer);
        if (end.isClosed) return undefined;
        return end.id ? route(end.peerId, parcel) : receive(end.peer, parcel);
      },
  );
}

function installBroadcasts() {
  const listeners = new WeakMap();
  afterConstructor("BroadcastChannel", (channel) => {
    const deliver = (parcel) =>
      post.channels.has(listeners.get(channel)) &&
      deliverParcel(channel, { ...parcel, clonedBy: null }, { origin: siteOrigin });
    listeners.set(channel, { name: channel.name, hear: (parcel) => schedule(() => deliver(parcel)) });
    post.channels.add(listeners.get(channel));
  });
  afterMethod(BroadcastChannel.prototype, "close", (channel) => post.channels.delete(listeners.get(channel)));
  BroadcastChannel.prototype.postMessage = function (message) {
    if (!post.channels.has(listeners.get(this)))
      throw new DOMException("Channel is closed", "InvalidStateError");
    broadcast(this.name, pack(message), listeners.get(this));
  };
}

export function installPorts() {
  installMessagePorts();
  installBroadcasts();
}
