// A plugin's host process. It talks on a descriptor of its own, so the plugin may do as it likes with the usual three.
import { Socket } from 'node:net';
import { hostPlugin } from '../engine/features/plugins/host.js';

const ENGINE_DESCRIPTOR = 3;

hostPlugin(new Socket({ fd: ENGINE_DESCRIPTOR }));
