// Draws wawa-vfx settings in the real library. `config` is put before this by tools/browser.py.
import * as THREE from "three";
import { VFXEmitter, VFXParticles } from "wawa-vfx-vanilla";

const { effect, eye, target, fov, width, height, seconds, timedFrames } = config;
let state = 12345;
Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setSize(width, height);
const [scene, camera] = [new THREE.Scene(), new THREE.PerspectiveCamera(fov, width / height, 0.1, 1000)];
camera.position.fromArray(eye);
camera.lookAt(...target);
const pools = effect.particles.map((pool) => new VFXParticles(pool.name, { ...pool.settings, frustumCulled: false }));
const emitters = effect.emitters.map(({ emitter, settings, localDirection, position }) => {
  const made = new VFXEmitter(emitter, settings, undefined, localDirection);
  made.position.fromArray(position ?? [0, 0, 0]);
  return made;
});
scene.add(...emitters, ...pools.map((pool) => pool.getMesh()));

let time = 0;
function advance(step) {
  for (const emitter of emitters) emitter.update(time, step);
  for (const pool of pools) pool.update(time);
  time += step;
}
function drawAndWait() {
  renderer.render(scene, camera);
  const gl = renderer.getContext();
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
}

while (time < seconds + 1e-6) advance(1 / 120);
drawAndWait();
const picture = renderer.domElement.toDataURL();
const frames = Array.from({ length: timedFrames }, () => {
  const started = performance.now();
  advance(1 / 24);
  drawAndWait();
  return performance.now() - started;
});
document.body.textContent = JSON.stringify({ picture, frames });
