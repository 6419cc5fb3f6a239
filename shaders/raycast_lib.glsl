/* Casts a ray against one group of placed meshes. `core/environment/texels.py` lays the trees out. */

struct Hit {
  vec3 normal;
  float fraction;
  float label;
};

ivec2 tree_texel(int number)
{
  return ivec2(number & (ROW_TREES - 1), uint(number) / uint(ROW_TREES));
}

vec4 part_texel(int number)
{
  return texelFetch(parts, tree_texel(number), 0);
}

vec3 mesh_texel(int number, bool is_deformed)
{
#ifdef DEFORMS
  if (is_deformed) {
    return texelFetch(deformed, tree_texel(number), 0).xyz;
  }
#endif
  return texelFetch(meshes, tree_texel(number), 0).xyz;
}

vec3 inverse_way(vec3 way)
{
  return 1.0 / mix(way, vec3(1e-20), lessThan(abs(way), vec3(1e-20)));
}

bool meets_box(vec3 low, vec3 high, vec3 origin, vec3 inverted, float most)
{
  vec3 a = (low - origin) * inverted, b = (high - origin) * inverted;
  vec3 first = min(a, b), last = max(a, b);
  return max(max(first.x, first.y), max(first.z, 0.0)) <= min(min(last.x, last.y), min(last.z, most));
}

/* The next node that is not below this one. It is 1 when there is none. */
int node_after(int node)
{
  return (node + 1) >> findLSB(node + 1);
}

/* Its normal is in the mesh's space, and its label is the triangle's number. Corners are seen along the ray. */
Hit on_mesh(vec3 tree, bool is_deformed, vec3 origin, vec3 way, float most)
{
  int first = int(tree.x) * 4, leaves = int(tree.y), size = int(tree.z);
  vec3 inverted = inverse_way(way);
  vec3 across = normalize(abs(way.x) > abs(way.z) ? vec3(-way.y, way.x, 0.0) : vec3(0.0, -way.z, way.y));
  vec3 up = normalize(cross(way, across));
  Hit hit;
  hit.normal = vec3(0.0);
  hit.fraction = most;
  hit.label = -1.0;
  int node = 1;
  while (node > 0) {
    /* Rays find their next leaves first, so that those of one wave test triangles together. */
    int leaf = -1;
    while (node > 0 && leaf < 0) {
      int box = first + 2 * node;
      bool is_met = meets_box(
          mesh_texel(box, is_deformed), mesh_texel(box + 1, is_deformed), origin, inverted, hit.fraction);
      int after = node_after(node);
      leaf = is_met ? node - leaves : -1;
      node = is_met && leaf < 0 ? 2 * node : after == 1 ? 0 : after;
    }
    for (int triangle = leaf * size; leaf >= 0 && triangle < (leaf + 1) * size; triangle++) {
      int corner = first + 4 * leaves + 3 * triangle;
      vec3 a = mesh_texel(corner, is_deformed), b = mesh_texel(corner + 1, is_deformed);
      vec3 c = mesh_texel(corner + 2, is_deformed);
      vec3 normal = cross(b - a, c - a);
      a -= origin;
      b -= origin;
      c -= origin;
      vec3 areas = cross(vec3(dot(a, across), dot(b, across), dot(c, across)), vec3(dot(a, up), dot(b, up), dot(c, up)));
      float area = areas.x + areas.y + areas.z, fraction = dot(normal, a) / dot(normal, way);
      areas /= area;
      if (area != 0.0 && min(areas.x, min(areas.y, areas.z)) >= -EDGE_SLACK && fraction >= 0.0 && fraction <= hit.fraction) {
        hit.normal = normal;
        hit.fraction = fraction;
        hit.label = float(triangle);
      }
    }
  }
  return hit;
}

Hit raycast(int group, vec3 origin, vec3 way)
{
  Hit hit;
  hit.normal = vec3(0.0);
  hit.fraction = MISS;
  hit.label = 0.0;
  vec4 header = part_texel(group);
  int first = int(header.x), leaves = int(header.y);
  vec3 inverted = inverse_way(way);
  int node = dot(way, way) > 0.0 ? 1 : 0;
  while (node > 0) {
    int leaf = -1;
    while (node > 0 && leaf < 0) {
      int box = first + 2 * node;
      bool is_met = meets_box(part_texel(box).xyz, part_texel(box + 1).xyz, origin, inverted, min(hit.fraction, 1.0));
      int after = node_after(node);
      leaf = is_met ? node - leaves : -1;
      node = is_met && leaf < 0 ? 2 * node : after == 1 ? 0 : after;
    }
    if (leaf >= 0) {
      int part = first + 4 * leaves + PART_TEXELS * leaf;
      vec4 x = part_texel(part), y = part_texel(part + 1), z = part_texel(part + 2), tree = part_texel(part + 3);
      vec3 own_origin = vec3(dot(x.xyz, origin) + x.w, dot(y.xyz, origin) + y.w, dot(z.xyz, origin) + z.w);
      vec3 own_way = vec3(dot(x.xyz, way), dot(y.xyz, way), dot(z.xyz, way));
      Hit own = on_mesh(tree.xyz, header.z > 0.0, own_origin, own_way, min(hit.fraction, 1.0));
      if (own.label >= 0.0) {
        vec3 normal = x.xyz * own.normal.x + y.xyz * own.normal.y + z.xyz * own.normal.z;
        hit.normal = normalize(normal / max(abs(normal.x), max(abs(normal.y), abs(normal.z)))) * sign(tree.w);
        hit.fraction = own.fraction;
        hit.label = abs(tree.w) - 1.0 + own.label * header.z;
      }
    }
  }
  return hit;
}
