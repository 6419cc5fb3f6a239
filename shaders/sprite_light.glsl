/* Reads the block of lights; see `gpu_draw/light_block.py`. Places are measured from the eye, along the world's axes. */

int lamp_count(uint style)
{
  return int(lights.worlds[int(style)].w);
}

int lamp_at(uint style, int place)
{
  return int(lights.chosen[(int(style) * MAX_LAMPS + place) / 4][place % 4]);
}

/* The unit normal on the side that the view sees. `lights.back` is zero in a perspective view. */
vec3 seen_side(vec3 normal, vec3 position)
{
  vec3 to_eye = lights.back.xyz - position * lights.eye.w;
  vec3 size = abs(normal);
  normal /= max(max(size.x, size.y), max(size.z, 1e-30));
  return normal * ((dot(normal, to_eye) < 0.0 ? -1.0 : 1.0) / sqrt(max(dot(normal, normal), 1e-30)));
}
