/* Gives premultiplied colour. With zero alpha that adds light, so one blend state serves both blend modes. */

void main()
{
  float coverage;
  /* LAW */
  vec4 shade = vec4(tint.rgb, 1.0) * (tint.a * coverage);

#ifdef TEXTURED
  vec2 place = uv;
#  ifdef QUAD
  /* Blender's textures repeat, which would bleed each edge into the opposite one. */
  vec2 inset = 0.5 / vec2(textureSize(picture, 0));
  place = clamp(place, inset, 1.0 - inset);
#  endif
  vec4 texel = textureLod(picture, place, 0.0);
  texel.a = clamp(texel.a, 0.0, 1.0);
  vec3 premultiplied = is_premultiplied ? texel.rgb : texel.rgb * texel.a;
  shade *= vec4(use_picture_color ? premultiplied : vec3(texel.a), texel.a);
#endif

#ifdef ONE_SIDED
  if (gl_FrontFacing != shows_front) {
    discard;
  }
#endif
  result = vec4(shade.rgb, shade.a * hides);
}
