#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"
#include "module/roles/wide/WideFormat.h"

namespace easy {
namespace {

constexpr int64_t kMaxKeys = 256;
constexpr std::string_view kNoSuchRecord = "there is no such record";

template <typename Struct>
constexpr Field kKeyField = EASY_FIELD(Struct, key, "Names the record, such as device/gate").FreeName();
template <typename Struct>
constexpr Field kVersionField = EASY_FIELD(Struct, version, "Rises with each write");

constexpr Easy_Field kKeyFields[] = {Field::Plain<Easy_Text>("A record's key").FreeName()};
constexpr Easy_Field kNameFields[] = {Field::Plain<Easy_Text>("A field's name").FreeName()};
constexpr Easy_Field kFieldFields[] = {
    EASY_FIELD(Easy_RecordField, name, "The field's name").FreeName(),
    EASY_FIELD(Easy_RecordField, value, "Any text").Range(0, kMaxWideBytes)};
constexpr Easy_Shape kKeyShape = ShapeOf<Easy_Text>(kKeyFields);
constexpr Easy_Shape kNameShape = ShapeOf<Easy_Text>(kNameFields);
constexpr Easy_Shape kFieldShape = ShapeOf<Easy_RecordField>(kFieldFields);

constexpr Easy_Field kRecordFields[] = {
    kKeyField<Easy_WideRecord>, kVersionField<Easy_WideRecord>,
    EASY_FIELD(Easy_WideRecord, fields, "In the order in which they were added").Items(kFieldShape)};
constexpr Easy_Shape kRecordShape = ShapeOf<Easy_WideRecord>(kRecordFields);

template <typename Struct>
constexpr Field kOnlyField = EASY_FIELD(Struct, only, "The fields to give; all if left out")
                                 .Items(kNameShape)
                                 .Range(0, kMaxWideFields);

using Write = Easy_WriteRecord_Params;
constexpr Field kFieldsField =
    EASY_FIELD(Write, fields, "The fields to set").Items(kFieldShape).Range(0, kMaxWideFields);
constexpr Field kTtlField =
    EASY_FIELD(Write, ttl_ms, "How long it lives after each write; as before, or 30 days")
        .Range(1, Milliseconds(std::chrono::years(10)).count());
constexpr Field kIfVersionField =
    EASY_FIELD(Write, if_version, "Write only if the record still has this version")
        .Range(1, int64_t{1} << 53);
constexpr Easy_Field kSetFields[] = {kKeyField<Write>, kFieldsField, kTtlField, kIfVersionField};
constexpr Easy_Field kUpdateFields[] = {
    kKeyField<Write>, kFieldsField,
    EASY_FIELD(Write, remove, "The fields to remove").Items(kNameShape).Range(0, kMaxWideFields), kTtlField,
    kIfVersionField};
constexpr Easy_Field kWrittenFields[] = {kVersionField<Easy_WriteRecord_Result>};

template <typename Params>
class WideCall : public RoleCall<Params> {
 public:
  using RoleCall<Params>::RoleCall;

  static std::string KeyOf(const Features& features, const Params& record) {
    return features.keys.Of(Keys::kWide, View(record.key));
  }
};

template <bool keepsOtherFields>
class WriteRecord final : public WideCall<Write> {
 public:
  using WideCall::WideCall;

  void Run() override {
    fFeatures.wideRecords.Write(*this, GetParams(), keepsOtherFields, [this](const Result<int64_t>& version) {
      version.Ok() ? Finish(Easy_WriteRecord_Result{.version = *version}) : End(version.GetStatus());
    });
  }
};

class GetRecord final : public WideCall<Easy_GetRecord_Params> {
 public:
  using WideCall::WideCall;
  static constexpr Easy_Field kParams[] = {kKeyField<Params>, kOnlyField<Params>};

  static bool Recall(Features& features, const Params& asked, std::string_view key, uint64_t hash,
                     const Responder& responder) {
    const std::optional<WideRecords::Value> value = features.wideRecords.Recall(key, hash);
    if (!value) return false;
    if (*value == nullptr) {
      responder.Fail(QTSS_ValueNotFound, kNoSuchRecord);
    } else {
      WideDecoder decoder(asked.only);
      const Easy_WideRecord record = decoder.Decode(asked.key, **value);
      responder.Succeed(&record);
    }
    return true;
  }

  void Run() override {
    fFeatures.wideRecords.Read(
        {std::string(Key())}, Deadline(), [this](const Result<WideRecords::Found>& found) {
          if (!found.Ok()) return End(found.GetStatus());
          if (found->values[0] == nullptr) return Fail(QTSS_ValueNotFound, kNoSuchRecord);
          if (found->isFromMemory) NoteCacheHit();
          Finish(WideDecoder(GetParams().only).Decode(GetParams().key, *found->values[0]));
        });
  }
};

class GetRecords final : public RoleCall<Easy_GetRecords_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {
      EASY_FIELD(Params, keys, "The records to read").Items(kKeyShape).Range(0, kMaxKeys),
      kOnlyField<Params>};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Easy_GetRecords_Result, records, "Those that exist, in the order asked for")
          .Items(kRecordShape)};

  void Run() override {
    std::vector<std::string> keys;
    for (size_t index = 0; index < GetParams().keys.count; ++index) {
      keys.push_back(fFeatures.keys.Of(Keys::kWide, View(KeyAt(index))));
    }
    fFeatures.wideRecords.Read(std::move(keys), Deadline(), [this](const Result<WideRecords::Found>& found) {
      found.Ok() ? Answer(*found) : End(found.GetStatus());
    });
  }

 private:
  Easy_Text KeyAt(size_t index) const { return At<Easy_Text>(GetParams().keys, index); }

  void Answer(const WideRecords::Found& found) {
    WideDecoder decoder(GetParams().only);
    std::vector<Easy_WideRecord> records;
    for (size_t index = 0; index < found.values.size(); ++index) {
      if (found.values[index]) records.push_back(decoder.Decode(KeyAt(index), *found.values[index]));
    }
    if (found.isFromMemory) NoteCacheHit();
    Finish(Easy_GetRecords_Result{.records = List(records)});
  }
};

class DelRecord final : public WideCall<Easy_DelRecord_Params> {
 public:
  using WideCall::WideCall;
  static constexpr Easy_Field kParams[] = {kKeyField<Params>};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Easy_DelRecord_Result, removed, "False when there was none")};

  void Run() override {
    fFeatures.wideRecords.Delete(*this, [this](const Result<Reply>& count) {
      count.Ok() ? Finish(Easy_DelRecord_Result{.removed = count->Integer() > 0}) : End(count.GetStatus());
    });
  }
};

}  // namespace

constinit const Role kSetRecordRole =
    MakeRole<WriteRecord<false>>({.code = Easy_SetRecord_Role,
                                  .name = "SetRecord",
                                  .help = "Stores a record of free-form fields, in place of any other.",
                                  .params = ShapeOf<Write>(kSetFields),
                                  .result = ShapeOf<Easy_WriteRecord_Result>(kWrittenFields)});

constinit const Role kUpdateRecordRole = MakeRole<WriteRecord<true>>(
    {.code = Easy_UpdateRecord_Role,
     .name = "UpdateRecord",
     .help = "Sets and removes some of a record's fields in one step, making it if need be.",
     .params = ShapeOf<Write>(kUpdateFields),
     .result = ShapeOf<Easy_WriteRecord_Result>(kWrittenFields)});

constinit const Role kGetRecordRole =
    MakeRole<GetRecord>({.code = Easy_GetRecord_Role,
                         .name = "GetRecord",
                         .help = "Gives a record, or some of its fields.",
                         .read_only = true,
                         .params = ShapeOf<Easy_GetRecord_Params>(GetRecord::kParams),
                         .result = kRecordShape});

constinit const Role kGetRecordsRole =
    MakeRole<GetRecords>({.code = Easy_GetRecords_Role,
                          .name = "GetRecords",
                          .help = "Gives many records at once, or some of their fields.",
                          .read_only = true,
                          .params = ShapeOf<Easy_GetRecords_Params>(GetRecords::kParams),
                          .result = ShapeOf<Easy_GetRecords_Result>(GetRecords::kResult)});

constinit const Role kDelRecordRole =
    MakeRole<DelRecord>({.code = Easy_DelRecord_Role,
                         .name = "DelRecord",
                         .help = "Removes a record.",
                         .params = ShapeOf<Easy_DelRecord_Params>(DelRecord::kParams),
                         .result = ShapeOf<Easy_DelRecord_Result>(DelRecord::kResult)});

}  // namespace easy
