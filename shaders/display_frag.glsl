/* Lays accumulated scene-linear particles over a picture that has already been through the view transform. */

vec3 to_srgb(vec3 v)
{
  return mix(v * 12.92, 1.055 * pow(v, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, v));
}

/* What the target must hold to show this Rec.709 light. The viewport's overlay is shown with a gamma of 2.2. */
vec3 displayed(vec3 light)
{
#ifdef TABLE
  light *= LUT_TOP / max(max(light.r, light.g), max(light.b, LUT_TOP));
  vec3 share = log2(1.0 + abs(light) * LUT_GAIN) / log2(1.0 + float(LUT_TOP) * LUT_GAIN);
#  ifdef WIDE
  return textureLod(view_transform, 0.5 + sign(light) * share * (LUT_SIZE - 1) / (2 * LUT_SIZE - 1), 0.0).rgb;
#  else
  return textureLod(view_transform, (share * (LUT_SIZE - 1) + 0.5) / LUT_SIZE, 0.0).rgb;
#  endif
#elif defined(OVERLAY)
#  ifdef WIDE
  light = max(light, 0.0);
#  endif
  return pow(to_srgb(light), vec3(2.2));
#else
  return light;
#endif
}

void main()
{
  vec4 particles = texelFetch(accumulated, ivec2(uv * vec2(textureSize(accumulated, 0))), 0);
  result = vec4(0.0);
  if (particles.a + particles.r + particles.g + particles.b > 0.0) {
    vec3 light = clamp(particles.rgb, 0.0, 6e4) * backdrop.w;
#ifdef WIDE
    light = (to_rec709 * vec4(light, 0.0)).rgb;
#endif
#if defined(TABLE) || defined(OVERLAY)
    /* The scene's own light is out of reach, so this is made exact over one backdrop: the world's colour, or black. */
    float clear = 1.0 - particles.a;
    vec3 over = displayed(light + backdrop.rgb * clear);
    vec3 shown = max(backdrop_shown, 1e-6);
#  if defined(BRIGHT)
    /* And over black as well. */
    float shows = dot(over - displayed(light), vec3(1.0)) / dot(shown, vec3(1.0));
#  elif defined(TABLE)
    /* The brighter the particles, the less that the same light behind them adds. */
    float shows = clear * (1.0 - clear * max(max(over.r, over.g), over.b));
#  else
    float shows = clear;
#  endif
    shows = clamp(shows, 0.0, 1.0);
    result = vec4(max(over - backdrop_shown * shows, 0.0), 1.0 - shows);
#else
    result = vec4(max(light, 0.0), particles.a);
#endif
  }
}
