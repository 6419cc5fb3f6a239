/* Places one corner of one particle. An instance holds many copies of the shape; `corner.w` numbers them. */

#define NOWHERE vec4(2.0, 2.0, 2.0, 1.0)

#ifdef POINTS
/* A small billboard is one square point, in which the UV is `uv` plus `uv_per_pixel` times the pixel's place.
 * `point_area` is the viewport, or zeros when triangles are drawn. */
vec4 as_point(vec4 centre, vec4 x_axis, vec4 y_axis, float hidden_side)
{
  vec2 middle = centre.xy / centre.w;
  vec2 scale = point_area.zw * 0.5 / centre.w;
  vec2 x = (x_axis.xy - middle * x_axis.w) * scale;
  vec2 y = (y_axis.xy - middle * y_axis.w) * scale;
#  ifdef ROUND
  vec2 sides = sqrt(x * x + y * y);
#  else
  vec2 sides = abs(x) + abs(y);
#  endif
  float size = max(max(sides.x, sides.y) + 0.15, 1.0);
  float area = x.x * y.y - x.y * y.x;
  vec2 pixel = point_area.xy + (middle * 0.5 + 0.5) * point_area.zw;
  uv_per_pixel = vec4(y.y, -y.x, -x.y, x.x) / area;
  uv = 0.5 - vec2(dot(uv_per_pixel.xy, pixel), dot(uv_per_pixel.zw, pixel));
  gl_PointSize = size;

  /* GPUs differ over a point that crosses the viewport's edge, so it is moved just inside. */
  vec2 reach = size / point_area.zw;
  bool shows = centre.w > 0.0 && abs(area) > 1e-5 && sign(area) != hidden_side &&
               all(lessThan(abs(middle), 1.0 + reach));
  return shows ? vec4(clamp(middle, reach - 1.0, 1.0 - reach), centre.z / centre.w, 1.0) : NOWHERE;
}
#endif

void main()
{
  int number = gl_InstanceID * copies + int(corner.w);
  int slot = min(number, count - 1);
#ifdef SORTED
  slot = int(texelFetch(order, slot_texel(slot), 0).y);
#endif
  vec4 centre = texelFetch(sprites, record_texel(slot, 0), 0);
  vec4 x_axis = texelFetch(sprites, record_texel(slot, 1), 0);
  vec4 y_axis = texelFetch(sprites, record_texel(slot, 2), 0);
  vec4 z_axis = texelFetch(sprites, record_texel(slot, 3), 0);

  vec3 place = corner.xyz;
  uv = corner_uv;
#ifdef DETAILED
  vec4 detail = texelFetch(sprites, record_texel(slot, 4), 0);
  look_and_tile = detail.xy;
  uv.y = mix(detail.z, detail.w, uv.y);
  int look = int(detail.x);
#else
  int look = 0;
#endif
  place.z *= looks.table[look * 3 + 2].y;
  vec4 world = vec4(centre.xyz + x_axis.xyz * place.x + y_axis.xyz * place.y + z_axis.xyz * place.z, 1.0);
  vec4 clip = to_clip * world;
#ifdef POINTS
  uv_per_pixel = vec4(0.0);
  gl_PointSize = 1.0;
  if (point_area.z > 0.0) {
    clip = as_point(clip, to_clip * vec4(x_axis.xyz, 0.0), to_clip * vec4(y_axis.xyz, 0.0), looks.table[look * 3].w);
  }
#endif
  gl_Position = number < count && centre.w > 0.0 ? clip : NOWHERE;
  tint = vec4(x_axis.w, y_axis.w, z_axis.w, centre.w);
#if defined(SOFT) || defined(LIT)
  in_view = (looks.to_view * world).xyz;
#endif
}
