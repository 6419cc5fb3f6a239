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

  vec3 world = centre.xyz + x_axis.xyz * corner.x + y_axis.xyz * corner.y + z_axis.xyz * corner.z;
  bool shown = number < count && centre.w > 0.0;
  gl_Position = shown ? to_clip * vec4(world, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
  uv = corner_uv;
  tint = vec4(x_axis.w, y_axis.w, z_axis.w, centre.w);
}
