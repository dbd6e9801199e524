// SPDX-License-Identifier: MIT
#version 450
#extension GL_EXT_multiview : require
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
layout(location = 2) out vec4 dropped;
in float gl_ClipDistance[2];

void main()
{
	first = gl_FragCoord;
	second = vec4(gl_FrontFacing, gl_PrimitiveID + 10 * gl_ViewIndex, gl_ClipDistance[1], gl_SampleMaskIn[0]);
	dropped = vec4(1);
	gl_FragDepth = gl_FragCoord.x / 16;
	gl_SampleMask[0] = int(gl_FragCoord.y < 6);
}
