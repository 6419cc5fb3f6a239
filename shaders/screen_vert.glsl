/* Covers the rectangle `area`, given as its least and greatest corners in clip space. */

void main()
{
  uv = corner;
  gl_Position = vec4(mix(area.xy, area.zw, corner), 0.0, 1.0);
}
