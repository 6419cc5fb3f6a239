/* Runs the law once for each particle of a layer, and stores the results in the sprite buffer. */

vec4 span_texel(int span, int part)
{
  return texelFetch(spans, ivec2((span % ROW_SPANS) * SPAN_TEXELS + part, span / ROW_SPANS), 0);
}

vec3 table_row(vec3 extent, int row)
{
  return texelFetch(tables, slot_texel(clamp(int(extent.x) + row, int(extent.x), int(extent.y))), 0).xyz;
}

/* Textures carry only floats, so an integer arrives as two halves. */
uint joined(float high, float low)
{
  return (uint(int(high)) << 16u) | uint(int(low));
}

/* Raises `low` to the last row up to `high` for which the test, of `middle`, holds. */
#define SEARCH(test) \
  while (low < high) { \
    int middle = (low + high + 1) / 2; \
    bool holds = test; \
    low = holds ? middle : low; \
    high = holds ? high : middle - 1; \
  }

/* A span's first value is the number of its first particle. */
int find_span(int number)
{
  int low = 0;
  int high = span_count - 1;
  SEARCH(int(span_texel(middle, 0).x) <= number)
  return low;
}

#ifdef TRACK
/* A segment of an emitter's track is its start, its state and its slope. */
vec4 track_texel(int segment, int part)
{
  return texelFetch(track, ivec2((segment % ROW_SPANS) * TRACK_TEXELS + part, segment / ROW_SPANS), 0);
}

/* A time is whole sixteenths of a second and a remainder, so that a late one is as precise as an early one. */
float since_start(int segment, vec2 time)
{
  vec2 start = track_texel(segment, 0).xy;
  return float(int(time.x) - int(start.x)) / 16.0 + (time.y - start.y);
}

/* A birth that is meant to fall on a jump may be rounded to just before it. */
int find_segment(int low, int high, vec2 time)
{
  SEARCH(since_start(middle, time) > -2e-6 - 2.4e-7 * time.y)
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

  bool shown;
  vec3 centre, x_axis, y_axis, z_axis, rgb, detail;
  float alpha;
  /* LAW */

  /* A record of zeros draws nothing. */
  int slot = first_slot + offset;
  imageStore(sprites, record_texel(slot, 0), shown ? vec4(centre, alpha) : vec4(0.0));
  imageStore(sprites, record_texel(slot, 1), shown ? vec4(x_axis, rgb.x) : vec4(0.0));
  imageStore(sprites, record_texel(slot, 2), shown ? vec4(y_axis, rgb.y) : vec4(0.0));
  imageStore(sprites, record_texel(slot, 3), shown ? vec4(z_axis, rgb.z) : vec4(0.0));
  if (look >= 0) {
    imageStore(sprites, record_texel(slot, 4), shown ? vec4(float(look), detail) : vec4(0.0));
  }
}
