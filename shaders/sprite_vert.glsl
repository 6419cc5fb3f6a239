/* Places one corner of one particle. An instance holds many copies of the shape; `corner.w` numbers them. */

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
  place.z *= looks.table[int(detail.x) * 3 + 2].y;
#else
  place.z *= looks.table[2].y;
#endif
  vec4 world = vec4(centre.xyz + x_axis.xyz * place.x + y_axis.xyz * place.y + z_axis.xyz * place.z, 1.0);
  gl_Position = number < count && centre.w > 0.0 ? to_clip * world : vec4(2.0, 2.0, 2.0, 1.0);
  tint = vec4(x_axis.w, y_axis.w, z_axis.w, centre.w);
#if defined(SOFT) || defined(LIT)
  in_view = (looks.to_view * world).xyz;
#endif
}
