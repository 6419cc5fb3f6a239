"""Ready-to-use code that plays an exported wawa-vfx document. The document goes in as data, and is never code."""

import json

from .spec import Document

_SHARED = """import * as THREE from "three";
{imports}

const effect = {document};

// Textures are looked for in `folder`, a URL that ends in a slash.
function alphaMapOf(pool, folder) {{
  return pool.alphaMap && new THREE.TextureLoader().load(folder + encodeURIComponent(pool.alphaMap));
}}

function geometryOf({{ geometry }}) {{
  if (!geometry) return undefined;
  const corners = geometry.triangles.flat().flatMap((index) => geometry.vertices[index]);
  const made = new THREE.BufferGeometry();
  made.setAttribute("position", new THREE.Float32BufferAttribute(corners, 3));
  made.setAttribute("uv", new THREE.Float32BufferAttribute(geometry.uvs.flat(), 2));
  return made;
}}
"""

_VANILLA = """
// Call update(time, delta) on each frame, in seconds. Move `group` to move the effect.
export function addEffect(scene, folder = "./") {
  const pools = effect.particles.map(
    (pool) => new VFXParticles(pool.name, pool.settings, undefined, alphaMapOf(pool, folder), geometryOf(pool)),
  );
  const group = new THREE.Group();
  for (const { emitter, settings, localDirection, position } of effect.emitters) {
    const made = new VFXEmitter(emitter, settings, undefined, localDirection);
    made.position.fromArray(position);
    group.add(made);
  }
  scene.add(group, ...pools.map((pool) => pool.getMesh()));
  function update(time, delta) {
    for (const emitter of group.children) emitter.update(time, delta);
    for (const pool of pools) pool.update(time);
  }
  return { group, pools, update };
}
"""

_REACT = """
// Put it at the root of the scene. Its other props place the emitters.
export default function Effect({ folder = "./", ...props }) {
  const assets = useMemo(() => effect.particles.map((pool) => [alphaMapOf(pool, folder), geometryOf(pool)]), [folder]);
  return (
    <>
      {effect.particles.map(({ name, settings }, index) => (
        <VFXParticles
          key={name}
          name={name}
          settings={settings}
          alphaMap={assets[index][0]}
          geometry={assets[index][1] && <primitive object={assets[index][1]} />}
        />
      ))}
      <group {...props}>
        {effect.emitters.map((emitter, index) => (
          <VFXEmitter key={index} {...emitter} />
        ))}
      </group>
    </>
  );
}
"""


def _module(document: Document, imports: str, body: str) -> bytes:
    data = json.dumps(document).replace("<", "\\u003c")  # so that no name can close a script element
    return (_SHARED.format(imports=imports, document=data) + body).encode()


def vanilla(document: Document) -> bytes:
    return _module(document, 'import { VFXEmitter, VFXParticles } from "wawa-vfx-vanilla";', _VANILLA)


def react(document: Document) -> bytes:
    return _module(
        document, 'import { useMemo } from "react";\nimport { VFXEmitter, VFXParticles } from "wawa-vfx";', _REACT
    )
