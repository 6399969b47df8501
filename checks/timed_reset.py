"""A wrapper round a mesh by which a job resets it in a clock of its choice.

`cut_off` brackets some commands with two words that the wrapper keeps from the chip.
"""

import re
from dataclasses import replace

from codonmesh.hdl.common.words import Words

_MARK = 0xFA57
_WRAPPER = """
module codonmesh(input clk, input rst, {more_ports} output [{activity}:0] activity,
    input [31:0] s_axis_tdata, input s_axis_tlast, input s_axis_tvalid, output s_axis_tready,
    output [31:0] m_axis_tdata, output m_axis_tlast, output m_axis_tvalid, input m_axis_tready);
  reg first, armed, fired;
  reg [15:0] timer, unanswered, heard;
  wire ready, valid, last;
  wire [31:0] word;
  wire marked = first && s_axis_tdata[31:16] == {mark};
  wire taken = s_axis_tvalid && s_axis_tready, fire = armed && timer == 0;
  assign s_axis_tready = rst ? ready
    : !marked ? fired || ready : fired ? m_axis_tready : !armed && !unanswered;
  assign m_axis_tvalid = rst ? valid : fired ? s_axis_tvalid && marked : valid && !armed;
  assign {{m_axis_tlast, m_axis_tdata}} = fired ? {{17'h10000, heard}} : {{last, word}};
  always @(posedge clk) begin
    if (taken) first <= s_axis_tlast;
    unanswered <= unanswered + (taken && s_axis_tlast)
      - (m_axis_tvalid && m_axis_tready && m_axis_tlast);
    if (armed) begin timer <= timer - 1; heard <= heard + valid; end
    if (fire) {{armed, fired}} <= 1;
    if (taken && marked)
      {{armed, fired, timer, heard, unanswered}} <= {{!fired, 1'b0, s_axis_tdata[15:0], 32'b0}};
    if (rst) {{first, armed, fired, unanswered}} <= {{1'b1, 18'b0}};
  end
  under_test chip(.clk(clk), .rst(rst || fire), {more_pins} .activity(activity),
    .s_axis_tdata(s_axis_tdata), .s_axis_tlast(s_axis_tlast), .s_axis_tready(ready),
    .s_axis_tvalid(s_axis_tvalid && !marked && !fired), .m_axis_tdata(word), .m_axis_tlast(last),
    .m_axis_tvalid(valid), .m_axis_tready(armed || m_axis_tready));
endmodule
"""


def with_timed_reset(rtl, more_ports="", more_pins=""):
    """The Verilog, in which the wrapper has taken the name of the module `codonmesh`."""
    files = {
        name: re.sub(r"\bmodule codonmesh\b", "module under_test", text)
        for name, text in rtl.files.items()
    }
    activity = rtl.ports.activity_bits - 1
    more = {"more_ports": more_ports, "more_pins": more_pins}
    files["timed_reset.v"] = _WRAPPER.format(activity=activity, mark=_MARK, **more)
    return replace(rtl, files=files)


def cut_off(commands, clocks):
    """Once all before are answered, send `commands` and reset the chip after so many `clocks`.

    The one word that comes back is the number of words that the chip had answered by then.
    """
    mark = Words.packet(_MARK << 16 | clocks)
    return Words.join([mark, commands, mark])
