// Finds the queued WebGL draws that nothing can ever see.
//
// A plane is one of the colour, depth or stencil images of a texture, a renderbuffer or the screen. A call's
// effect has the planes that it `writes` within its `area`, those of them that it `erases` there, and the
// textures that it `reads`. One with no `writes` is always kept.

export const EVERYWHERE = [-Infinity, -Infinity, Infinity, Infinity];

const encloses = (outer, inner) =>
  outer[0] <= inner[0] && outer[1] <= inner[1] && outer[2] >= inner[2] && outer[3] >= inner[3];

/** The queue without the draws whose pixels are all erased before a call that is kept has read them. */
export function withoutDeadDraws(queue) {
  // By owner and plane, the areas that are erased later. After the last call, anything may be read.
  const erased = new Map();
  const kept = [];
  for (let index = queue.length - 1; index >= 0; index--) {
    const { effect } = queue[index];
    if (effect) {
      const { writes, erases, reads, area } = effect;
      const isDead = ({ owner, key }) =>
        erased
          .get(owner)
          ?.get(key)
          ?.some((later) => encloses(later, area));
      if (writes?.every(isDead)) continue;
      // A draw depends on what was there, by blending and by its tests. A clear does not.
      for (const { owner, key } of erases ? [] : (writes ?? [])) erased.get(owner)?.delete(key);
      for (const { owner, key } of erases ?? []) {
        const planes = erased.get(owner) ?? new Map();
        erased.set(owner, planes.set(key, [area, ...(planes.get(key) ?? []).slice(0, 15)]));
      }
      for (const texture of reads ?? []) erased.delete(texture);
    }
    kept.push(queue[index]);
  }
  return kept.reverse();
}
