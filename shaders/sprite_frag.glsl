/* Gives premultiplied colour. With zero alpha that adds light, so one blend state serves both blend modes.
 *
 * A look is three rows of the table, and `sprite_pass.py` fills them:
 *   kind   mask, picture (-1 for none), 1 if it hides what is behind, the side not shown (1 front, -1 back)
 *   sheet  columns, rows, tiles, the picture's mode (0 alpha only, 1 straight, 2 premultiplied)
 *   extra  soft distance, 1 if the shape's Z is used, light (0 none, 1 flat, 2 by normal), 1 if UVs repeat
 */

#ifdef TEXTURED
vec4 premultiplied(vec4 texel, float mode)
{
  float alpha = clamp(texel.a, 0.0, 1.0);
  return vec4(mode < 0.5 ? vec3(alpha) : texel.rgb * (mode < 1.5 ? alpha : 1.0), alpha);
}
#endif

void main()
{
#ifdef DETAILED
  int look = int(look_and_tile.x);
  float tile = look_and_tile.y;
#else
  int look = 0;
  float tile = 0.0;
#endif
  vec4 kind = looks.table[look * 3];
  vec4 sheet = looks.table[look * 3 + 1];
  vec4 extra = looks.table[look * 3 + 2];
  vec3 point = vec3(uv, 0.0);
#ifdef POINTS
  kind.w *= point_area.z > 0.0 ? 0.0 : 1.0; /* a point has no back, so its side has been tested already */
  point.xy += vec2(dot(uv_per_pixel.xy, gl_FragCoord.xy), dot(uv_per_pixel.zw, gl_FragCoord.xy));
#endif

  float coverage = 1.0;
  /* COVERAGE */
#if defined(POINTS) && !defined(ROUND)
  /* A point or a single triangle is larger than the square that it draws. */
  coverage *= extra.y < 0.5 && max(abs(point.x - 0.5), abs(point.y - 0.5)) > 0.50001 ? 0.0 : 1.0;
#endif
  vec4 shade = vec4(tint.rgb, 1.0) * (tint.a * coverage);

#ifdef LIT
  vec3 normal = normalize(cross(dFdx(in_view), dFdy(in_view)));
  normal *= dot(normal, looks.depth.z != 0.0 ? in_view : vec3(0.0, 0.0, -1.0)) > 0.0 ? -1.0 : 1.0;
  float light = 0.25 + 0.75 * max(dot(normal, vec3(-0.36, 0.48, 0.8)), 0.0);
  shade.rgb *= extra.z < 0.5 ? 1.0 : (extra.z < 1.5 ? 0.8 : light);
#endif

#ifdef TEXTURED
  /* Derivatives are undefined inside a branch, so the mipmap level is worked out by hand. */
  vec2 step_x = dFdx(point.xy);
  vec2 step_y = dFdy(point.xy);
  int picture = int(kind.y);
  if (picture >= 0) {
    vec2 texels = picture_size(picture) / sheet.xy;
    float footprint = abs(step_x.x * step_y.y - step_x.y * step_y.x) * texels.x * texels.y;
    float level = clamp(0.5 * log2(max(footprint, 1.0)), 0.0, max(log2(min(texels.x, texels.y)) - 2.0, 0.0));
    vec3 margin = vec3(min(0.5 * exp2(ceil(level)) / texels, 0.5), 0.0);
    vec3 first, second;
    float second_share;
    /* TILES */
    vec4 texel = premultiplied(picture_at(picture, extra.w > 0.5 ? uv : first.xy, level), sheet.w);
#  ifdef FLIPBOOK
    if (second_share > 0.0) {
      texel = mix(texel, premultiplied(picture_at(picture, second.xy, level), sheet.w), second_share);
    }
#  endif
    shade *= texel;
  }
#endif

#ifdef SOFT
  if (extra.x > 0.0) {
    float ndc = texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).x * 2.0 - 1.0;
    float gap = in_view.z - (looks.depth.y - ndc * looks.depth.w) / (ndc * looks.depth.z - looks.depth.x);
    float softness;
    /* SOFTNESS */
    shade *= softness;
  }
#endif

#ifdef DISCARDS
  if (kind.w == (gl_FrontFacing ? 1.0 : -1.0) || shade.a <= 0.0) {
    discard;
  }
#endif
  result = vec4(shade.rgb, shade.a * kind.z);
}
