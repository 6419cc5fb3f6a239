/* One pass of a bitonic sort of (depth, slot) pairs, far to near.
 *
 * Every comparison puts the lesser pair first, so pairs past the end can stay imaginary and any count sorts. An
 * invocation holds the 16 pairs whose numbers differ in four bits, and so does four of the network's steps at once.
 * It reads `source`, which is the sprite buffer at the START and then the last pass's `order`, and writes every pair.
 */

#define ORDER(a, b) \
  { \
    bool swapped = p[b].x < p[a].x || (p[b].x == p[a].x && p[b].y < p[a].y); \
    vec2 lesser = swapped ? p[b] : p[a]; \
    p[b] = swapped ? p[a] : p[b]; \
    p[a] = lesser; \
  }

/* Compares each pair with the one whose number differs in the bits of `mask`, the highest of which is `top`. */
#define STEP(top, mask) \
  for (int i = 0; i < 8; i++) { \
    int a = ((i & ~(top - 1)) << 1) | (i & (top - 1)); \
    ORDER(a, a ^ mask) \
  }

void main()
{
  int worker = int(gl_GlobalInvocationID.y) * ROW_SLOTS + int(gl_GlobalInvocationID.x);
  int low_mask = (1 << shift) - 1;
  int base = ((worker & ~low_mask) << 4) | (worker & low_mask);
  if (base >= count) {
    return;
  }

  vec2 p[16];
  int numbers[16];
  for (int i = 0; i < 16; i++) {
    int number = base | (i << shift);
#ifdef MIRROR
    number ^= (i < 8) ? 0 : low_mask;
#endif
    numbers[i] = number;
    int held = min(number, count - 1);
#ifdef START
    vec2 pair = vec2(dot(depth_row, vec4(texelFetch(source, record_texel(held, 0), 0).xyz, 1.0)), float(held));
    pair.x = abs(pair.x) < 1e30 ? pair.x : 0.0;
#else
    vec2 pair = texelFetch(source, slot_texel(held), 0).xy;
#endif
    p[i] = number < count ? pair : vec2(3e38, 0.0);
  }

#if defined(START)
  STEP(1, 1)
  STEP(2, 3)
  STEP(1, 1)
  STEP(4, 7)
  STEP(2, 2)
  STEP(1, 1)
#endif
#if defined(START) || defined(MIRROR)
  STEP(8, 15)
#else
  /* Steps that an earlier pass has made find their pairs in order, and change nothing. */
  STEP(8, 8)
#endif
  STEP(4, 4)
  STEP(2, 2)
  STEP(1, 1)

  for (int i = 0; i < 16; i++) {
    if (numbers[i] < count) {
      imageStore(order, slot_texel(numbers[i]), vec4(p[i], 0.0, 0.0));
    }
  }
}
