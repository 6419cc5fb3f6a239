/* Finds what the pixel law needs to know of a fragment, and runs it.
 *
 * The result is premultiplied. With zero alpha that adds light, so one blend state serves both blend modes.
 */

/* FUNCTIONS */
/* LIGHT */

#ifdef TEXTURED
/* Derivatives are undefined inside a branch, so the mipmap level is worked out beforehand. */
#  define texture_at(picture, place) picture_at(picture, place, level)
#endif

void main()
{
  uint style = 0u;
  /* STYLE */
  vec3 grid;
  float picture_number, has_depth, soft_distance, emission;
  /* SET_UP */

  vec3 point = vec3(uv, 0.0);
  float side = gl_FrontFacing ? 1.0 : -1.0;
#ifdef POINTS
  side *= point_area.z > 0.0 ? 0.0 : 1.0; /* a point has no back, so its side has been tested already */
  point.xy += vec2(dot(uv_per_pixel.xy, gl_FragCoord.xy), dot(uv_per_pixel.zw, gl_FragCoord.xy));
#endif

#ifdef LIT
  vec3 normal = cross(dFdx(from_eye), dFdy(from_eye));
  vec3 white = corner_light;
  if (emission < 1.0) {
    vec3 position = from_eye + along_u.xyz * (point.x - 0.5) + along_v * (point.y - 0.5);
    normal = seen_side(normal + cross(along_u.xyz, along_v), position);
#  ifdef MESHES
    normal = normalize(mesh_normal + normal * 1e-6) * (dot(mesh_normal, normal) < 0.0 ? -1.0 : 1.0);
#  endif
    vec3 view_normal = (styles.to_view * vec4(normal, 0.0)).xyz;
    /* SURROUNDINGS */
    int left = int(along_u.w);
    for (int place = 0; left >> place != 0; place++) {
      if ((left & (1 << place)) == 0) {
        continue;
      }
      int lamp = lamp_at(style, place);
      float lamp_kind, strength, sine;
      vec3 lamp_position, toward;
      /* WHICH */
      if (lamp_kind == SUN_LAMP) {
        /* FROM_SUN */
      }
      else if (lamp_kind == AREA_LAMP) {
        /* FROM_AREA */
      }
      else {
        /* FROM_POINT */
        if (lamp_kind == SPOT_LAMP) {
          /* WITHIN_SPOT */
        }
      }
      /* SCATTER */
    }
  }
#endif

#ifdef TEXTURED
  vec2 step_x = dFdx(point.xy);
  vec2 step_y = dFdy(point.xy);
  int picture = int(picture_number);
  float level = 0.0;
  vec3 margin = vec3(0.0);
  if (picture >= 0) {
    vec2 texels = picture_size(picture) / grid.xy;
    float footprint = abs(step_x.x * step_y.y - step_x.y * step_y.x) * texels.x * texels.y;
    level = clamp(0.5 * log2(max(footprint, 1.0)), 0.0, max(log2(min(texels.x, texels.y)) - 2.0, 0.0));
    margin.xy = min(0.5 * exp2(ceil(level)) / texels, 0.5);
  }
#endif

#ifdef SOFT
  float gap = 0.0;
  if (soft_distance > 0.0) {
    float ndc = texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).x * 2.0 - 1.0;
    gap = in_view.z - (styles.depth.y - ndc * styles.depth.w) / (ndc * styles.depth.z - styles.depth.x);
  }
#endif

  vec4 color;
  float alpha;
  /* LAW */
#ifdef MESHES
  color.rgb *= mesh_color;
#endif

#if defined(POINTS) && !defined(ROUND)
  /* A point or a single triangle is larger than the square that it draws. */
  float inside = has_depth < 0.5 && max(abs(point.x - 0.5), abs(point.y - 0.5)) > 0.50001 ? 0.0 : 1.0;
  color *= inside;
  alpha *= inside;
#endif
#ifdef DISCARDS
  if (alpha <= 0.0) {
    discard;
  }
#endif
  result = color;
}
