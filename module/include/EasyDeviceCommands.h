/* Commands for a device, from any node. The module finds the node that holds the device and gives its
 * host a notice; the host asks the device and reports the answer, which ends the call. A call fails with
 * QTSS_ValueNotFound (no such device or channel online), Easy_DeviceRefused, or Easy_OutcomeUnknown when the
 * device is silent for command_timeout. */
#ifndef EASY_DEVICE_COMMANDS_H
#define EASY_DEVICE_COMMANDS_H

#include "EasyPlugin.h"

enum {
  /* Easy_DeviceStream_Params; gives QTSS_GetAssociatedDarwin_Result. Has the device push a stream that
   * is not live yet. Calls that come together cause one push. */
  Easy_StartDeviceStream_Role = EASY_FOURCC('s', 't', 'r', 't'),
  /* Easy_DeviceStream_Params. */
  Easy_StopDeviceStream_Role = EASY_FOURCC('s', 't', 'o', 'p'),
  /* Easy_ControlPTZ_Params. */
  Easy_ControlPTZ_Role = EASY_FOURCC('c', 'p', 't', 'z'),
  /* Easy_ControlPreset_Params. */
  Easy_ControlPreset_Role = EASY_FOURCC('c', 'p', 's', 't'),
  /* Easy_Talkback_Params. */
  Easy_Talkback_Role = EASY_FOURCC('t', 'a', 'l', 'k'),
  /* Easy_DeviceAnswer_Params. For the host alone, so Register does not list it. A late one is ignored. */
  Easy_AnswerDeviceCommand_Role = EASY_FOURCC('a', 'n', 's', 'w')
};

enum {
  /* Easy_DeviceCommand: send this to a device that this host registered, and answer it. */
  Easy_DeviceCommand_Notice = EASY_FOURCC('d', 'c', 'm', 'd')
};

typedef struct Easy_DeviceStream_Params {
  uint32_t size;
  Easy_Text serial;
  int64_t channel;
  int64_t reserve; /* 0 for the main stream, 1 for the sub-stream */
  Easy_Text kind;  /* only to start: as in QTSS_GetAssociatedDarwin_Params */
} Easy_DeviceStream_Params;

typedef struct Easy_ControlPTZ_Params {
  uint32_t size;
  Easy_Text serial;
  int64_t channel;
  int64_t reserve;
  Easy_Text protocol;
  Easy_Text command;
  Easy_Text action_type;
  int64_t speed;
} Easy_ControlPTZ_Params;

typedef struct Easy_ControlPreset_Params {
  uint32_t size;
  Easy_Text serial;
  int64_t channel;
  int64_t reserve;
  Easy_Text protocol;
  Easy_Text command;
  Easy_Text preset;
} Easy_ControlPreset_Params;

typedef struct Easy_Talkback_Params {
  uint32_t size;
  Easy_Text serial;
  int64_t channel;
  int64_t reserve;
  Easy_Text protocol;
  Easy_Text command; /* START takes the device for `client`; SENDDATA and STOP need that */
  Easy_Text client;
  Easy_Text audio_type;
  Easy_Text audio_data; /* base64 */
  int64_t pts;
} Easy_Talkback_Params;

enum { Easy_PushCommand = 1, Easy_StopCommand, Easy_PTZCommand, Easy_PresetCommand, Easy_TalkbackCommand };

/* What a kind of command does not use is empty. Keywords are in upper case. */
typedef struct Easy_DeviceCommand {
  uint32_t size;
  int64_t id;
  int64_t kind;
  Easy_Text serial;
  Easy_Text session;
  int64_t channel;
  int64_t reserve;
  Easy_Text ip; /* where to push */
  int64_t rtsp_port;
  Easy_Text protocol;
  Easy_Text command;
  Easy_Text action_type;
  int64_t speed;
  Easy_Text preset;
  Easy_Text client;
  Easy_Text audio_type;
  Easy_Text audio_data;
  int64_t pts;
} Easy_DeviceCommand;

typedef struct Easy_DeviceAnswer_Params {
  uint32_t size;
  int64_t id;
  /* QTSS_NoErr, Easy_DeviceRefused, QTSS_ValueNotFound when the device is not connected here,
   * Easy_OutcomeUnknown when it left without answering, or for talkback QTSS_BadArgument (no START)
   * and Easy_Superseded (another client has the device). The caller gets it as it is. */
  int64_t error;
  Easy_Text message; /* on failure: the cause, up to 1,024 bytes of UTF-8 */
} Easy_DeviceAnswer_Params;

#endif
