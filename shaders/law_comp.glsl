/* Runs the law once for each particle of a layer, and stores the results in the sprite buffer or a replay's. */

vec4 span_texel(int span, int texel)
{
  return texelFetch(spans, ivec2((span % ROW_SPANS) * SPAN_TEXELS + texel, span / ROW_SPANS), 0);
}

#ifdef TABLES
vec3 table_row(vec3 extent, int row)
{
  return texelFetch(tables, slot_texel(clamp(int(extent.x) + row, int(extent.x), int(extent.y))), 0).xyz;
}
#endif

/* FUNCTIONS */

/* Raises `low` to the last row up to `high` for which the test, of `middle`, holds. */
#define BISECT(test) \
  while (low < high) { \
    int middle = (low + high + 1) / 2; \
    bool holds = test; \
    low = holds ? middle : low; \
    high = holds ? high : middle - 1; \
  }

/* A span's first value is the number of its first particle. */
int find_span(int number)
{
  int low = first_span;
  int high = last_span;
  BISECT(int(span_texel(middle, 0).x) <= number)
  return low;
}

#ifdef TRACK
/* A piece of an emitter's track is its start, its state and its slope. */
vec4 track_texel(int piece, int texel)
{
  return texelFetch(track, ivec2((piece % ROW_SPANS) * TRACK_TEXELS + texel, piece / ROW_SPANS), 0);
}

/* A time is whole sixteenths of a second and a remainder, so that a late one is as precise as an early one. */
float since_start(int piece, vec2 time)
{
  vec2 start = track_texel(piece, 0).xy;
  return float(int(time.x) - int(start.x)) / 16.0 + (time.y - start.y);
}

/* A birth that is meant to fall on a jump may be rounded to just before it. */
int find_piece(int low, int high, vec2 time)
{
  BISECT(since_start(middle, time) > -2e-6 - 2.4e-7 * time.y)
  return low;
}
#endif

void main()
{
  int offset = int(gl_GlobalInvocationID.y) * ROW_SLOTS + int(gl_GlobalInvocationID.x);
  if (offset >= count) {
    return;
  }
  int number = first_number + offset;
  int span = find_span(number);
  uint index = uint(number - int(span_texel(span, 0).x));
  /* SKIP */

#ifdef TRACK
  uint first_piece, last_piece;
  vec2 birth;
  /* SEARCH */
  int piece = find_piece(int(first_piece), int(last_piece), birth);
  float into_piece = since_start(piece, birth);
#endif

  bool shown;
  /* LAW */

  /* A record of zeros draws nothing. */
#define STORE(texel, value) imageStore(sprites, record_texel(first_slot + offset, texel), shown ? value : vec4(0.0))
  /* BASIC */
  if (style >= 0) {
    /* DETAIL */
  }
}
